"""What can be asked, and what is answered. Unlike the other modules, this is quick to import."""

from enum import StrEnum

SMALLEST_SIDE = 12  # pixels
# Seconds for which the place must be seen in a state, before and after a change.
SHORTEST_STAY, USUAL_STAY, LONGEST_STAY = 3, 5, 300


class ChangeKind(StrEnum):
    APPEARED = "appeared"
    WENT = "went"
    CHANGED = "changed"  # moved, replaced, or too like its background to say which
    VIEW = "view"  # the whole picture changed, so the place cannot be compared
