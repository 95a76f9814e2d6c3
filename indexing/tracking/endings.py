"""Why a track goes no farther, and the words for it."""

from enum import StrEnum


class Ending(StrEnum):
    VIDEO = "video", "The video starts", "The video ends"
    EDGE = "edge", "Came into the picture", "Left the picture"
    LOST = "lost", "Lost before this, inside the picture", "Lost inside the picture"
    CAMERA = "camera", "The camera moves before this", "The camera moves"
    LIMIT = "limit", "Followed back as far as one track goes", "Followed as far as one track goes"
    CUT = "cut", "Cut here", "Cut here"
    HAND = "hand", "Carried back to here by hand", "Carried on to here by hand"

    at_start: str
    at_end: str

    def __new__(cls, value: str, at_start: str = "", at_end: str = "") -> "Ending":
        ending = str.__new__(cls, value)
        ending._value_, ending.at_start, ending.at_end = value, at_start, at_end
        return ending
