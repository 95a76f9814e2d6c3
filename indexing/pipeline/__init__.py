"""The tasks that index footage, in their order: survey, forest, visits."""
