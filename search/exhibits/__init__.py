"""Exhibits: chosen sightings and tracks in one zip, to be read and checked without houghsite."""
