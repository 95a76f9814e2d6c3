"""The viewing report: each camera's totals, and the same with its stretches as a spreadsheet."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from search.viewing.stretches import NOT_READ, Attention, ReportStretch, Viewer

COLUMNS = (
    *("row", "camera", "state", "viewers", "seconds", "stills", "start", "end", "files"),
    *("first_file", "start_second", "last_file", "end_second", "note"),
)
_STATES = {**{each: each.value for each in Attention}, Attention.SEARCHED: "only searched"}


def totals_of(stretches: Sequence[ReportStretch]) -> list[dict[str, Any]]:
    """For each camera. What several members watched counts once, and for each of them."""
    cameras = groupby(stretches, attrgetter("camera"))
    return [{"camera": camera, **_add_up(list(own))} for camera, own in cameras]


def _add_up(stretches: Sequence[ReportStretch]) -> dict[str, Any]:
    by_viewer = defaultdict(list)
    for each in stretches:
        for viewer in each.viewers:
            by_viewer[viewer].append(each)
    by_state = {state: [each for each in stretches if each.state == state] for state in Attention}
    return {
        **{state.value: _amounts(own) for state, own in by_state.items()},
        "viewers": [who._asdict() | _amounts(by_viewer[who]) for who in sorted(by_viewer)],
        "unread_files": sum(each.note == NOT_READ for each in stretches),
    }


def _amounts(stretches: Sequence[ReportStretch]) -> dict[str, float]:
    seconds = math.fsum(each.seconds for each in stretches)
    return {"seconds": round(seconds, 3), "stills": sum(each.stills for each in stretches)}


def table_rows(stretches: Sequence[ReportStretch]) -> Iterator[dict[str, Any]]:
    """By COLUMNS: all the totals, and then all the stretches."""
    for row in (*_total_rows(stretches), *map(_stretch_row, stretches)):
        yield dict.fromkeys(COLUMNS) | row


def _total_rows(stretches: Sequence[ReportStretch]) -> Iterator[dict[str, Any]]:
    for totals in totals_of(stretches):
        camera, unread = totals["camera"], totals["unread_files"]
        for state, words in _STATES.items():
            is_short = unread and state == Attention.UNTOUCHED
            note = f"Without {unread} file(s) that have not been read." if is_short else ""
            yield {"row": "total", "camera": camera, "state": words, "note": note, **totals[state]}
        for each in totals["viewers"]:
            viewer = Viewer(each["name"], each["speed"], each["deleted"])
            kind = {"row": "member's total", "camera": camera, "state": Attention.WATCHED.value}
            yield each | kind | {"viewers": _word_viewers([viewer])}


def _stretch_row(stretch: ReportStretch) -> dict[str, Any]:
    start, end = stretch.start, stretch.end
    return {
        "row": "stretch",
        "camera": stretch.camera,
        "state": _STATES[stretch.state],
        "viewers": _word_viewers(stretch.viewers),
        "seconds": round(stretch.seconds, 3),
        "stills": stretch.stills,
        "start": start.time,
        "end": end.time,
        "files": stretch.files,
        "first_file": start.video.name,
        "start_second": start.seconds and round(start.seconds, 3),
        "last_file": end.video.name,
        "end_second": end.seconds and round(end.seconds, 3),
        "note": stretch.note,
    }


def _word_viewers(viewers: Iterable[Viewer]) -> str:
    return "; ".join(
        f"{name}{' (deleted)' * deleted} at {abs(speed):g}x{' backwards' * (speed < 0)}"
        for name, speed, deleted in viewers
    )
