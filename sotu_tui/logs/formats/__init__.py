"""The table of log formats. Each is a module with `recognises(record)` and `read(record)`, which gives steps.

A file may mix them, so each record is recognised by itself. The first that recognises it reads it.
"""

FORMATS = ("opentelemetry", "langsmith", "langfuse", "conversation")
