"""Makes the book's figures by running their commands on a spare lab."""
