"""Maps, and the rules that turn a map into a table."""
