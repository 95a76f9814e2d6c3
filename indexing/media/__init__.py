"""Reading video and pictures: what is in a file, its frames, and copies that browsers play."""
