"""The pictures of worlds that are not maps, for the page and as text: a file for each kind."""
