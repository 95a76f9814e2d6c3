"""Background work of every kind, which survives lost messages and killed workers."""
