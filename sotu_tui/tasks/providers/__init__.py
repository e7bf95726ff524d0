"""Language model services, behind one small interface."""
