"""Use cases with no terminal code. The commands and the workbench both call these."""
