"""The base classes, and one short file for each algorithm."""
