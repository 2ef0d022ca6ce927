"""The messages between the page and a worker, and checking them."""
