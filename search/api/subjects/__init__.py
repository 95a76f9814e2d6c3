"""The REST API for subjects."""
