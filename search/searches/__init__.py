"""Creating a search and running it."""
