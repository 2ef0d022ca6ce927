"""The picture of states that have a place."""
