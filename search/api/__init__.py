"""The REST API for searches, tracks, shared links and exhibits."""
