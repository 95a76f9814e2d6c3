"""Reads a line such as "red top, rucksack, after 14:00" as filters.

Each rule takes the words that it understands, and whatever none takes is reported. A word that
might change the meaning, as in "red hat" or "no bag", leaves its whole phrase unused.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial
from typing import NamedTuple

from indexing.attributes.colour_names import NAMES
from search.browsing.time_phrases import Filters, Rule, time_rules

_GARMENTS = {
    ("upper",): "top jacket coat shirt t-shirt tshirt jumper sweater sweatshirt hoodie hoody "
    "blouse vest fleece anorak parka raincoat cardigan pullover blazer gilet upper above",
    ("lower",): "trousers pants jeans shorts skirt leggings joggers bottoms chinos lower below",
    ("upper", "lower"): "dress suit tracksuit overalls clothes clothing outfit",
}
_PARTS = {word: parts for parts, words in _GARMENTS.items() for word in words.split()}
_VEHICLES = {
    "car": "car taxi suv hatchback saloon",
    "van": "van lorry truck pickup",
    "bus": "bus coach",
    "two-wheeler": "two-wheeler bicycle bike motorbike motorcycle moped scooter",
    "vehicle": "vehicle",
}
_KINDS = {word: kind for kind, words in _VEHICLES.items() for word in words.split()}
_COLOURS = {"dark": "black", "light": "white", "pale": "white", **NAMES}
_WAYS = {
    "right": r"(?:from )?left to right|rightwards?|to the right",
    "left": r"(?:from )?right to left|leftwards?|to the left",
    "towards": r"towards? (?:the )?camera|approaching",
    "away": r"away from (?:the )?camera",
    "nowhere": r"standing(?: still)?|stationary|parked|not moving",
}
_GOING = "(?:going|goes|went|walking|walked|running|ran|moving|heading|driving)"
_FILLER = re.compile(
    r"\b(?:a|an|the|in|on|at|and|with|of|is|was|who|wearing|wore|carrying|camera|coloured)\b", re.I
)
_PHRASE_END = r"(?=\s*(?:[,;.\0]|$|(?:with|and|on|at|in|carrying)\b))"
_TAKEN, _SET_ASIDE = "\0", "\1"


class LineReading(NamedTuple):
    filters: Filters
    unused: list[str]


def read_line(line: str, cameras: Iterable[str], latest: date, today: date) -> LineReading:
    """`latest` is the last day of footage, which gives a year to a date that has none."""
    line = " ".join(re.sub(r"[\0\1]", " ", line).split())
    left, filters = line, Filters()

    def take(rule: Callable[[re.Match[str]], Filters], match: re.Match[str]) -> str:
        try:
            found = rule(match)
        except (KeyError, ValueError):  # such as 25:00 or 31 June
            found = {}
        if not found or any(filters.get(name, value) != value for name, value in found.items()):
            return _SET_ASIDE * len(match[0])
        filters.update(found)
        # Within a phrase, a group called "unused" is what the filters cannot express.
        start, end = match.span("unused") if match.groupdict().get("unused") else (0, 0)
        return "".join(_SET_ASIDE if start <= n < end else _TAKEN for n in range(*match.span()))

    for pattern, rule in _rules(cameras, latest, today):
        bounded = rf"(?<![\w:])(?<![a-z]-)(?:{pattern})(?![\w]|:\d|-[a-z])"
        left = re.sub(bounded, partial(take, rule), left, flags=re.IGNORECASE)
    left = _FILLER.sub(lambda match: _TAKEN * len(match[0]), left)
    phrases = (line[slice(*each.span())].strip(" .") for each in re.finditer(r"[^\0,;]+", left))
    return LineReading(filters, [each for each in phrases if re.search(r"\w", each)])


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def _rules(cameras: Iterable[str], latest: date, today: date) -> Iterator[Rule]:
    """In the order in which they take their words."""
    yield r"(?:no|not|without|except|never)(?! moving) [^,;]*?(?= with |[,;]|$)", _giving()
    for camera in sorted(cameras, key=len, reverse=True):
        # A name such as "2" or "Green" means something else when it stands alone.
        is_plain = camera.isdigit() or camera.lower() in {*_COLOURS, *_KINDS, *_PARTS}
        name = re.escape(" ".join(camera.split()))
        yield ("camera " * is_plain + name), _giving(camera=camera)
    yield from time_rules(latest, today)
    for way, phrases in _WAYS.items():
        yield f"(?:{_GOING} )?(?:{phrases})", _giving(direction=way)
    for way in _WAYS:
        yield rf"(?:{_GOING} |(?:^|(?<=, ))){way}{_PHRASE_END}", _giving(direction=way)

    name = _any_of(_COLOURS)
    shade = "(?:(?:dark|light|pale|bright|navy)[ -])?"
    colour = rf"{shade}(?P<colour>{name})(?P<unused>(?: and |/| or ){shade}(?:{name}))?"
    cloth = "(?: (?:leather|denim|hooded|puffer|rain|polo|tracksuit|coloured))?"
    yield rf"{colour}{cloth} (?P<garment>{_any_of(_PARTS)})s?", _garment
    yield rf"(?:{colour} )?(?P<vehicle>{_any_of(_KINDS)})(?:e?s)?", _vehicle
    yield rf"(?P<garment>all|dressed)(?: in)? {colour}{_PHRASE_END}", _garment
    yield rf"{colour}{_PHRASE_END}", lambda match: {"upper": _colour(match)}
    yield "jeans", _giving(lower="blue")
    yield "(?:rucksack|backpack|handbag|suitcase|holdall|briefcase|bag)s?", _giving(bag="true")
    yield "person|people|pedestrians?|someone|anyone|somebody", _giving(kind="person")
    sexes = "(?P<unused>m[ae]n|wom[ae]n|males?|females?|boys?|girls?|child|children)"
    yield sexes, _giving(kind="person")


def _giving(**filters: str) -> Callable[[re.Match[str]], Filters]:
    return lambda _: filters


def _colour(match: re.Match[str]) -> str:
    return _COLOURS[match["colour"].lower()]


def _garment(match: re.Match[str]) -> Filters:
    return dict.fromkeys(_PARTS.get(match["garment"].lower(), ("upper", "lower")), _colour(match))


def _vehicle(match: re.Match[str]) -> Filters:
    painted = {"upper": _colour(match)} if match["colour"] else {}
    return {"kind": _KINDS[match["vehicle"].lower()], **painted}
