"""Gold formats. Each module has `recognises(source)`, and `read(source)`, which gives a `GoldSet`."""

# The first to recognise a source reads it. Folders and binary files go first, since they have no text.
FORMATS = (
    "adk",
    "bfcl",
    "json_qrels",
    "document",
    "qrels",
    "table",
)
