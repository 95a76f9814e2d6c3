"""Who is where on every frame of a stretch, and whether they are to be hidden.

Boxes are kept as rows of a frame, x, y, width and height, in order of frame.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

import numpy as np

from indexing.boxes import boxes_along, parse_box

VERSION = 2  # it goes up when cached plans and pictures should be made again
MOST_DRAWN = 200  # boxes in one plan
MOST_KEYS = 1000  # of one box


def as_rows(rows: Sequence[Sequence[float]] | np.ndarray) -> np.ndarray:
    table = np.array(rows, float).reshape(-1, 5)
    return table[np.argsort(table[:, 0], kind="stable")]


def boxes_on(rows: np.ndarray, frame: int) -> np.ndarray:
    return rows[slice(*rows[:, 0].searchsorted([frame, frame + 1])), 1:]


def between_keys(keys: np.ndarray, frames: Sequence[int]) -> np.ndarray:
    """A row for each frame, moving evenly from key to key, and at rest outside them."""
    return np.c_[frames, boxes_along(keys, frames)]


class Basis(StrEnum):
    """What an entry's boxes rest on."""

    PERSON = "person"  # one person, with one box a frame
    GLIMPSES = "glimpses"  # all that the detector saw but nobody's track explains
    MOTION = "motion"  # all that moves and was not recognised
    THING = "thing"  # the subject's own box, where it lies on nobody


@dataclass(frozen=True, eq=False)
class PlannedPerson:
    id: int
    boxes: np.ndarray
    basis: Basis = Basis.PERSON
    is_subject: bool = False
    hidden: bool = True
    is_candidate: bool = False  # the subject's box may be theirs or someone else's
    unsure: Sequence[Sequence[int]] = ()  # first and last frames where they may be confused


@dataclass(frozen=True, eq=False)
class DrawnBox:
    """A further box to hide. With one key it is fixed."""

    frames: range
    keys: np.ndarray


@dataclass(frozen=True, eq=False)
class Plan:
    frames: range
    size: tuple[int, int]  # display width and height
    people: tuple[PlannedPerson, ...]
    drawn: tuple[DrawnBox, ...] = ()

    @property
    def subject(self) -> np.ndarray:
        shown = (each.boxes for each in self.people if each.is_subject and not each.hidden)
        return as_rows(np.concatenate([np.empty((0, 5)), *shown]))

    @property
    def is_undecided(self) -> bool:
        """Whether the subject is hidden somewhere, since they might be one of several."""
        hidden = [each.hidden for each in self.people if each.is_candidate]
        return bool(hidden) and all(hidden)

    def summary(self) -> dict[str, int]:
        """How many are hidden, how many besides the subject are not, and the boxes drawn."""
        hidden = sum(each.hidden for each in self.people if each.basis is Basis.PERSON)
        revealed = sum(not each.hidden and not each.is_subject for each in self.people)
        return {"hidden": hidden, "revealed": revealed, "drawn": len(self.drawn)}

    def as_json(self) -> dict[str, Any]:
        return {
            **_extent(self.frames),
            "size": list(self.size),
            "people": [
                vars(each) | {"basis": each.basis.value, "boxes": _listed(each.boxes)}
                for each in self.people
            ],
            "drawn": [{**_extent(each.frames), "keys": _listed(each.keys)} for each in self.drawn],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Of what `as_json` gave. What a user sends goes through `edited`."""
        people = tuple(
            PlannedPerson(**each | {"basis": Basis(each["basis"]), "boxes": as_rows(each["boxes"])})
            for each in data["people"]
        )
        drawn = tuple(DrawnBox(_frames(each), as_rows(each["keys"])) for each in data["drawn"])
        return cls(_frames(data), tuple(data["size"]), people, drawn)

    def edited(self, edits: object) -> Self:
        """With a user's `hidden` and `revealed` ids and `drawn` boxes. Hiding prevails.

        Raises ValueError with a message for the user.
        """
        if not isinstance(edits, Mapping) or not set(edits) <= {"hidden", "revealed", "drawn"}:
            raise ValueError("Give the changes as “hidden”, “revealed” and “drawn”.")
        hidden, revealed = (self._ids(edits.get(name, [])) for name in ("hidden", "revealed"))
        people = tuple(
            replace(each, hidden=each.id in hidden or (each.hidden and each.id not in revealed))
            for each in self.people
        )
        drawn = edits.get("drawn", [])
        if not isinstance(drawn, list) or len(drawn) > MOST_DRAWN:
            raise ValueError(f"“drawn” must be a list of at most {MOST_DRAWN} boxes.")
        return replace(self, people=people, drawn=(*self.drawn, *map(self._drawn, drawn)))

    def _ids(self, given: object) -> set[int]:
        known = {each.id for each in self.people}
        if not isinstance(given, list) or not all(type(n) is int and n in known for n in given):
            raise ValueError("“hidden” and “revealed” must be lists of the ids in this plan.")
        return set(given)

    def _drawn(self, given: object) -> DrawnBox:
        keys = given.get("keys") if isinstance(given, Mapping) else None
        if not isinstance(given, Mapping) or not isinstance(keys, list) or not keys:
            raise ValueError("A drawn box needs “keys”: rows of a frame, x, y, width and height.")
        if len(keys) > MOST_KEYS:
            raise ValueError(f"A drawn box can have at most {MOST_KEYS} keys.")
        if not all(isinstance(key, list) and key for key in keys):
            raise ValueError("Each key must be a list of a frame, x, y, width and height.")
        rows = as_rows([(self._frame(key[0]), *parse_box(key[1:])) for key in keys])
        if not np.diff(rows[:, 0]).all():
            raise ValueError("A drawn box can have only one key on a frame.")
        if abs(rows[:, 1:]).max() > 10 * max(self.size):
            raise ValueError("A drawn box lies far outside the picture.")
        ends = _extent(self.frames)
        frames = _frames({name: self._frame(given.get(name, ends[name])) for name in ends})
        if not frames:
            raise ValueError("A drawn box cannot end before it starts.")
        return DrawnBox(frames, rows)

    def _frame(self, given: object) -> int:
        if type(given) is not int or given not in self.frames:
            raise ValueError(f"Frames must be from {self.frames[0]} to {self.frames[-1]}.")
        return given


def _extent(frames: range) -> dict[str, int]:
    return {"first_frame": frames[0], "last_frame": frames[-1]}


def _frames(extent: Mapping[str, Any]) -> range:
    return range(extent["first_frame"], extent["last_frame"] + 1)


def _listed(rows: np.ndarray) -> list[list[float]]:
    return [[int(frame), *box] for frame, *box in rows.round(1).tolist()]
