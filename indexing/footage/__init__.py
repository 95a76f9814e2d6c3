"""The library: adding, storing, checking and deleting footage, and getting its frames."""
