"""Areas and lines on cameras, and who passed through them."""
