"""What the text of a clock says. Text that may have lost or gained a character says nothing."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo

from indexing.clocks.notation import (
    FULL_YEAR,
    MONTH,
    NAMED_ZONE,
    OFFSET,
    UnclearZone,
    dates_in,
    hour_of,
    in_named_zone,
)

_MARKS = str.maketrans("\u2013\u2014\u2212\u4e00_;\u00b7", "-----:.")
_LETTER_O = re.compile(r"(?<=[\d:/-])[Oo](?=[\d:/-]|\s|$)(?<!\d[Oo]$)|(?<![A-Za-z])[Oo](?=\d)")
_END = r"(?:(?![\d:])|(?=\d\d:))"  # the time may follow without a space
_LAST = rf"({FULL_YEAR}(?=\d:\d\d)|(?:{FULL_YEAR}|\d\d){_END})"
_DATES = [
    re.compile(rf"(?<![\d:/])(?<!\d\.)(?<!\b\d\s){date}", re.IGNORECASE)
    for date in (
        rf"({FULL_YEAR})\s*[-/.年년]\s*(\d\d?)\s*[-/.月월]\s*(\d\d|\d(?=\D)){_END}",
        rf"(\d\d?)\s*[-/.,]\s*(\d\d?)\s*[-/.,]\s*'?{_LAST}",
        rf"({FULL_YEAR})[-/.\s]*({MONTH})[-/.\s]*(\d\d){_END}",
        rf"(\d\d?)[-/.\s]*({MONTH})[-/.,\s]*'?{_LAST}",
        rf"({MONTH})[-/.\s]*(\d\d|\d(?=\D))[-/.,\s]*'?{_LAST}",
        rf"({FULL_YEAR})\s*(\d\d)\s*(\d\d){_END}",
        rf"(\d\d)\s+(\d\d)\s+({FULL_YEAR}){_END}",
    )
]
_TIME = re.compile(
    rf"""
    (?:(?<![a-z])(?P<before>[AP]M|[上下]午)\s*)?
    (?<![\d:]) (?<!\d\.) (?P<hour>\d\d|(?<!\d\s)\d)
    (?: \s*:\s* (?P<minute>\d\d) \s*[:.]\s* (?P<second>\d\d) (?:[.:,]\d{{1,3}})? (?!\d)
      | (?<!\d\s\d\d) : (?P<bare_minute>\d\d) (?!\s*[\d:.]) )
    (?:\s* (?P<half>[AP])\.?\s?M\.?)?
    (?:\s* (?P<zone>{NAMED_ZONE}|[+-]{OFFSET}))?
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What is left of an AM or a PM that was misread. Trail cameras write "M 1/3" for motion.
_SPOILT_HALF = re.compile(r"\s*(?:\S?M(?!\s*\d+\s*/)|[APBRF]\S?|\S[NHW])(?![a-z\d])", re.IGNORECASE)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(
    rf"(?<![a-z])({'|'.join(_WEEKDAYS)})(?:[a-z]*day|s|rs?)?(?![a-z])|(?:星期|周)([-二三四五六日])",
    re.IGNORECASE,
)
_NEXT_TO = 3  # characters


@dataclass(frozen=True)
class Face:
    """One reading of a clock."""

    times: dict[str, datetime]  # by each order that the date's fields could have
    step: int  # seconds from one tick to the next
    layout: str = field(compare=False)  # the same for every reading of one clock
    spans: tuple[tuple[int, int], ...] = field(compare=False)  # of the date and time, in the text


def has_date(text: str) -> bool:
    return _find_date(_tidy(text)) is not None


def has_time(text: str) -> bool:
    return _TIME.search(_without_date(_tidy(text))) is not None


def read_face(text: str, zone: tzinfo) -> Face | None:
    """`zone` only helps to make out an abbreviation. A time that names no zone stays naive."""
    text = _tidy(text)
    if not (day := _find_date(text)):
        return None
    rest = _without_date(text)
    clocks = list(_TIME.finditer(rest))
    if len(clocks) != 1 or _find_date(rest):  # a range, as in a caption
        return None
    clock = clocks[0]
    half = clock["half"] or (clock["before"] or "").replace("上", "A").replace("下", "P")
    if _is_spoilt(day, clock, half):
        return None
    spans = [day.span(), clock.span()]
    dates = dates_in(*day.groups())
    if weekday := _weekday_beside(text, spans):
        number = (
            _WEEKDAYS.index(weekday[1].lower()) if weekday[1] else "-二三四五六日".index(weekday[2])
        )
        dates = {order: each for order, each in dates.items() if each.weekday() == number}
        spans.append(weekday.span())
    try:
        minute, second = int(clock["minute"] or clock["bare_minute"]), int(clock["second"] or 0)
        of_day = time(hour_of(clock["hour"], half), minute, second)
        times = {
            order: in_named_zone(datetime.combine(each, of_day), clock["zone"], zone)
            for order, each in dates.items()
            if each.year <= date.today().year + 1
        }
    except (ValueError, UnclearZone):
        return None
    step = 1 if clock["second"] else 60
    layout = f"{_DATES.index(day.re)} {max(map(len, day.groups()))} {step} {bool(half)}"
    return Face(times, step, f"{layout} {bool(clock['zone'])}", tuple(spans)) if times else None


def _tidy(text: str) -> str:
    """Every character keeps its place."""
    return _LETTER_O.sub("0", text.translate(_MARKS))


def _find_date(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(text) for pattern in _DATES)), None)


def _without_date(text: str) -> str:
    day = _find_date(text)
    return text[: day.start()] + "#" * len(day[0]) + text[day.end() :] if day else text


def _is_spoilt(day: re.Match[str], clock: re.Match[str], half: str) -> bool:
    numbers = [each for each in day.groups() if each.isdigit()]
    short = numbers if len(numbers[0]) == 4 else numbers[:-1]
    is_padded, is_unpadded = any(n[0] == "0" for n in short), any(len(n) == 1 for n in short)
    if is_padded and is_unpadded:
        return True
    if half:
        return int(clock["hour"]) > 12 and half[0] in "aA"
    if len(clock["hour"]) == 1 and not is_unpadded:
        return True
    return 1 <= int(clock["hour"]) <= 12 and bool(_SPOILT_HALF.match(clock.string, clock.end()))


def _weekday_beside(text: str, spans: list[tuple[int, int]]) -> re.Match[str] | None:
    """One that is farther off is part of the camera's name."""
    for match in _WEEKDAY.finditer(text):
        if any(max(start - match.end(), match.start() - end) <= _NEXT_TO for start, end in spans):
            return match
    return None
