"""Accuracy metrics, and the experiments of Henderson and Izquierdo (2016)."""
