"""The rules for dates, times of day and lengths of stay in a typed line."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial

Filters = dict[str, str]  # named as the API's parameters
Rule = tuple[str, Callable[[re.Match[str]], Filters]]  # with no filters, its words are unused

ABOUT = 15  # minutes either side
_DAY = 24 * 60
_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split())
_DATE = rf"\d{{4}}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)? (?:{_MONTH})(?: (?:19|20)\d\d)?|today|yesterday"
_CLOCK = r"noon|midday|midnight|\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?[:.]\d\d"
_LOOSE_CLOCK = rf"{_CLOCK}|\d{{4}}|1[3-9]|2[0-3]"  # "after 2" might be morning or afternoon
_AFTER, _BEFORE = "after|since|from", "before|until|till|up to"
_PARTS_OF_DAY = {"morning": (5, 12), "afternoon": (12, 18), "evening": (17, 23), "night": (21, 6)}
_UNITS = {"s": 1, "m": 60, "h": 3600}
_LENGTH = r"(\d{1,5}(?:\.\d+)?|an?) ?(s|secs?|seconds?|mins?|minutes?|h|hours?)"


def time_rules(latest: date, today: date) -> Iterator[Rule]:
    def day(text: str) -> str:
        if text in ("today", "yesterday"):
            return str(today - timedelta(text == "yesterday"))
        if "-" in text:
            return str(date.fromisoformat(text))
        number, name, *year = text.split()
        month = [each[:3] for each in _MONTHS.split()].index(name[:3]) + 1
        return str(date(int(year[0]) if year else latest.year, month, int(number.rstrip("stndrh"))))

    def moment(day_text: str, clock: str) -> str:
        return day(day_text) + (f"T{_clock(_minutes(clock))}" if clock else "")

    def whole_day(text: str) -> Filters:
        return {"from": day(text), "to": day(text)}

    def one_end(name: str, clock: str) -> Filters:
        return {name: _clock(_minutes(clock))}

    def between(first: str, last: str) -> Filters:
        return one_end("day_from", first) | one_end("day_to", last)

    def part_of_day(part: str) -> Filters:
        return between(*(f"{hour}:00" for hour in _PARTS_OF_DAY[part]))

    def about(clock: str) -> Filters:
        middle = _minutes(clock)
        return {"day_from": _clock(middle - ABOUT), "day_to": _clock(middle + ABOUT)}

    staying, clock = "(?:(?:stayed|staying|waited|waiting) )?(?:for )?", f"({_LOOSE_CLOCK})"
    at = f"({_DATE})(?: (?:at )?({_CLOCK}))?"
    rules: dict[str, Callable[..., Filters]] = {
        f"{staying}(?:more than|longer than|over|at least) {_LENGTH}": lambda *length: {
            "shortest": _seconds(*length)
        },
        f"{staying}(?:less than|shorter than|under|at most) {_LENGTH}": lambda *length: {
            "longest": _seconds(*length)
        },
        f"(?:between|from) {at} (?:and|to|until) {at}": lambda *ends: {
            "from": moment(*ends[:2]),
            "to": moment(*ends[2:]),
        },
        f"(?:{_AFTER}) {at}": lambda *start: {"from": moment(*start)},
        f"(?:{_BEFORE}) {at}": lambda *end: {"to": moment(*end)},
        f"({_DATE})": whole_day,
        f"(?:between|from) {clock} (?:and|to|until) {clock}": between,
        f"(?:from )?({_CLOCK}) ?(?:to|-|\N{EN DASH}) ?({_CLOCK})": between,
        f"(?:{_AFTER}) {clock}": partial(one_end, "day_from"),
        f"(?:{_BEFORE}|by) {clock}": partial(one_end, "day_to"),
        f"(?:about|around|roughly|near|at) {clock}": about,
        f"({_CLOCK})": about,
        f"({'|'.join(_PARTS_OF_DAY)})": part_of_day,
    }
    for pattern, read in rules.items():
        yield pattern, partial(_with_groups, read)


def _with_groups(read: Callable[..., Filters], match: re.Match[str]) -> Filters:
    return read(*(group.lower() for group in match.groups("")))


def _minutes(clock: str) -> int:
    clock = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}.get(clock, clock)
    digits, half = re.sub(r"\D", "", clock), clock[-2:]
    hour, minute = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    if minute > 59 or 60 * hour + minute > _DAY or (half in ("am", "pm") and hour > 12):
        raise ValueError(clock)
    if half in ("am", "pm"):
        hour = hour % 12 + 12 * (half == "pm")
    return 60 * hour + minute


def _clock(minutes: int) -> str:
    return "{:02d}:{:02d}".format(*divmod(minutes % _DAY, 60))


def _seconds(number: str, unit: str) -> str:
    return f"{(1 if number.isalpha() else float(number)) * _UNITS[unit[0]]:.10g}"
