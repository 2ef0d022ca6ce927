"""The base class, and one short file for each algorithm."""
