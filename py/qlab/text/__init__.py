"""Errors, numbers as people type and read them, and names."""
