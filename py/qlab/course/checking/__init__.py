"""Checks an exercise by watching the agent play, and names the mistake behind a failure."""
