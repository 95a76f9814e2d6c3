"""Follows people through recorded video, after Klinger and Muhle (2012)."""
