"""Finds when a place in a fixed view changed, from the runs of its forests. No Django."""
