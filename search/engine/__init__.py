"""A box in, sightings out. Arrays only: nothing here knows of Django or of media files."""
