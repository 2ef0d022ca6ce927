"""Worlds, the table that each one becomes, and its exact answer."""
