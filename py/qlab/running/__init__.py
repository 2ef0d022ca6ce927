"""Loads a user's code, runs it in the one loop, and reports its errors and prints."""
