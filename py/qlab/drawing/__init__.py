"""Draws a world with any pen: on the page's canvas, or in a Matplotlib figure."""
