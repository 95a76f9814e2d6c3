"""Reads the clock that a recorder burns into its pictures."""
