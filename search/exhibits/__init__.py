"""Exhibits: chosen sightings in one zip, which can be read and checked without houghsite."""
