"""Finds everyone on a stretch of footage, and obscures all but the subject."""
