"""The lab's host in a terminal."""
