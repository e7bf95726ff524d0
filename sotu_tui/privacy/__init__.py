"""The one redactor, for anything that is stored, reported or sent."""
