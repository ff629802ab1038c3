"""One module for each format. In every one, users' text stays text."""
