"""One of the book's figures, drawn with a pen so that the page and the terminal agree."""
