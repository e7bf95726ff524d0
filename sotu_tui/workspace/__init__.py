"""Finding a workspace: its files, settings, overlay, approvals and open retrievers."""
