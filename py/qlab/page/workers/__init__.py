"""Starts the workers, sends them work, and replaces one that is lost."""
