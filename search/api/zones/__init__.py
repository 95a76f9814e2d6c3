"""The REST API for zones."""
