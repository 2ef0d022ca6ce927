"""Pictures through Matplotlib, an optional extra, for the terminal and the library."""
