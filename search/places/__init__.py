"""Answers "When did this change?" for a box, over a video or all of a camera."""
