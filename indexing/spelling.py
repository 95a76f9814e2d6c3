"""Compares names as people read them, and not as they happen to be encoded or capitalised."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

_ACCENTS = "[\u0300-\u036f]"
_ALPHABETS = range(0x2000)  # the code points of those that have capitals or accents


def name_key(name: str) -> str:
    """The same for names that differ only in capitals and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def plain(text: str) -> str:
    """In lower case, with no accents."""
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFD", text))
    return "".join(map(_lower, unicodedata.normalize("NFC", bare)))


def _lower(letter: str) -> str:
    return lower if len(lower := letter.casefold()) == 1 else letter


def loose_pattern(text: str) -> str:
    """A regular expression, for Python or PostgreSQL, that ignores capitals and accents."""
    forms = _forms()
    return f"{_ACCENTS}*".join(f"[{re.escape(forms.get(each, each))}]" for each in plain(text))


@cache
def _forms() -> dict[str, str]:
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, _ALPHABETS):
        forms[plain(letter)] += letter
    return forms
