"""Subjects: what is known of each, and watching new footage for them."""
