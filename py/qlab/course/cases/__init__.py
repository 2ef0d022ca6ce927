"""Checks code against any solution, by cases that are recorded from that solution."""
