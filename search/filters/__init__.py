"""Which cases, cameras and times a search wants."""
