"""What a case keeps and what goes: deleting, closing, and reading the log that stays."""
