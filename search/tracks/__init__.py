"""Tracks as users have them: the job, cuts and crops. indexing.tracking is the method."""
