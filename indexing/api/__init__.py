"""The REST API for cases, footage and uploads."""
