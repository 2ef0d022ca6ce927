"""Starts the workers, feeds them, and replaces one that is lost."""
