"""Settings, the overlay of edits and what-if: where the parts are put together."""
