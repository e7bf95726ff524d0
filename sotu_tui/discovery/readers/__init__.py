"""Tool catalogs in the shapes that agents and APIs keep them in."""
