"""The Python side of a worker, which holds the lab or runs its jobs."""
