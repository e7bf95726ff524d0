"""A terminal workbench for retrieval. `__all__` is the whole Python API; the rest is internal."""
