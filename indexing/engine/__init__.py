"""Samples in, forests out. Arrays only: nothing here knows of Django or of media files."""
