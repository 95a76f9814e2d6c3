"""A package, so that its servers and browsers are stopped when its last test has run."""
