"""The viewing log, and the report of what was watched, only searched, or untouched."""
