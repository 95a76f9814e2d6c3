"""The tasks that index footage, in their order: survey, then forest."""
