"""Other tools' feedback. Each module has `SIGNS` and `read(record, warn)`.

A file is in a format when its records have all the fields of one of the `SIGNS`, in JSON or as a table's
columns. `read` yields each label of one record, under the names in `rows.COLUMNS`.
"""

from sotu_tui.feedback.formats import argilla, langfuse, langsmith, phoenix

FORMATS = (langfuse, langsmith, phoenix, argilla)
