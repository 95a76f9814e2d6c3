"""Ranks the visits of people and vehicles by how like a query they look."""
