"""Listing who passed in a case, by what a witness could say of them."""
