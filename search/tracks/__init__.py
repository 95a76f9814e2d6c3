"""Tracks as users have them: the job, the API, cuts and crops. search.tracking is the method."""
