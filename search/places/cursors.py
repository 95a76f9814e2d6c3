"""Where one page of changes ends and the next begins."""

import re
from typing import NamedTuple, Self

MOST_CARRIED = 100  # pieces
_POSITION = r"[0-9]{1,18}\.(?:-1|[0-9]{1,12})"


class PageCursor(NamedTuple):
    """A change shows only between two states, so each page reads the end of the last again."""

    settled: list[tuple[int, int]]  # pieces whose changes have been given
    open: list[tuple[int, int]]  # pieces that were read, but whose changes needed what follows
    start: tuple[int, int] | None  # the first piece that has not been read

    def __str__(self) -> str:
        groups = self.settled, self.open, filter(None, [self.start])
        return "~".join("_".join(f"{pk}.{frame}" for pk, frame in each) for each in groups)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError with a message for the user."""
        several = f"(?:{_POSITION}(?:_{_POSITION}){{0,{MOST_CARRIED - 1}}})?"
        if not re.fullmatch(f"{several}~{several}~{_POSITION}", text):
            raise ValueError("This is not a cursor. Follow the address in “next”.")
        settled, still_open, (start,) = (
            [(int(pk), int(frame)) for pk, frame in re.findall(r"(\d+)\.(-?\d+)", group)]
            for group in text.split("~")
        )
        return cls(settled, still_open, start)
