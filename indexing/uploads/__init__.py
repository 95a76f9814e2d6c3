"""Uploads that resume after a dropped connection, by the tus protocol."""
