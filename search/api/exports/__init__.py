"""The REST API for exports, and the calls that give an exhibit at once."""
