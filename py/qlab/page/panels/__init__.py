"""The parts of the page around the picture."""
