"""What a search covers: the plan, its record, and the words for it."""
