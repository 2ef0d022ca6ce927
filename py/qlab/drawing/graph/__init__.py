"""The picture of a small world: states, actions, chances and rewards."""
