"""Tracks as users have them: jobs, cuts, joins and crops. indexing.tracking is the method."""
