"""What the page draws and the terminal prints."""
