"""The one way by which pixels leave for an audience outside the case."""
