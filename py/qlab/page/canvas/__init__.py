"""Everything that the page paints on a canvas."""
