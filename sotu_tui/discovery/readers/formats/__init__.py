"""Catalog formats. Each module has `recognises(source)`, and `read(source)`, which gives a `Listing`."""

# The first to recognise a source reads it. Folders and binary files go first, since they have no text.
FORMATS = (
    "skills",
    "openapi",
    "google_discovery",
    "letta",
    "bfcl",
    "tool_lists",
    "table",
)
