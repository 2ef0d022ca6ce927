"""The exact answer, from the world's table."""
