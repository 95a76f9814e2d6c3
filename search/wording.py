"""How times, lengths, counts and scores are written for people.

static/js/shared/format.js follows the same rules, so that a page and its exhibit agree.
tests/wording.json holds both to them.
"""

import math
from collections.abc import Iterable
from datetime import datetime, tzinfo


def clock(moment: datetime | None, zone: tzinfo | None = None, *, fine: bool = False) -> str:
    """With its offset, so that the hour in which the clocks go back is not in doubt."""
    if moment is None:
        return "Not known"
    local = moment.astimezone(zone or moment.tzinfo)
    text = local.isoformat(" ", "milliseconds" if fine else "seconds")
    return f"{text[:-6]} UTC{text[-6:]}"


def position(seconds: float, decimals: int = 0) -> str:
    """A place in a video, such as 1:05, 2:01:05 or 1:05.40. Like a clock, it does not round up."""
    total, thousandths = divmod(_in_units(seconds, 3), 1000)
    minutes, rest = divmod(total, 60)
    head = minutes if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}"
    return f"{head}:{rest:02}" + (f".{thousandths:03}"[: decimals + 1] if decimals else "")


def span(stretch: Iterable[float]) -> str:
    """A start and an end in a video, said once if they read the same."""
    return " to ".join(dict.fromkeys(position(time, 1) for time in stretch))


def duration(seconds: float) -> str:
    """Such as 0.04 s, 5.8 s or 2 h 5 s. Only no time at all is 0 s."""
    if 0 < seconds < 1:
        return f"{max(_in_units(seconds, 2), 1) / 100:g} s"
    if seconds < 60 and (tenths := _in_units(seconds, 1)) < 600:
        return f"{tenths / 10:g} s"
    minutes, rest = divmod(_in_units(seconds, 0), 60)
    return _with_units(h=minutes // 60, min=minutes % 60, s=rest)


def clock_error(seconds: float) -> str:
    """How far out a clock was, either way, to the millisecond."""
    minutes, thousandths = divmod(_in_units(abs(seconds), 3), 60_000)
    hours, minutes = divmod(minutes, 60)
    return _with_units(d=hours // 24, h=hours % 24, min=minutes, s=thousandths / 1000)


def score(value: float) -> str:
    """A sighting's score or a track's confidence."""
    return f"{_in_units(value, 2) / 100:.2f}"


def count(number: float, noun: str) -> str:
    return f"{number:,.12g} {noun}{'' if number == 1 else 's'}"


def _in_units(value: float, decimals: int) -> int:
    """In units of the last decimal. Halves go up, such as 0.945, which a float holds as less."""
    millionths, unit = math.floor(float(value) * 1e6 + 0.5), 10 ** (6 - decimals)
    return int((millionths + unit // 2) // unit)


def _with_units(**amounts: float) -> str:
    return " ".join(f"{amount:,.12g} {unit}" for unit, amount in amounts.items() if amount) or "0 s"
