"""What the media layer raises."""


class UnreadableMedia(Exception):
    """A file, or one frame of it, cannot be read. The message tells the user why."""
