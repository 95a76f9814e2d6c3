"""An audit entry's details as people read them."""

from collections.abc import Mapping
from typing import Any

IDENTIFIERS = ("sha256", "video", "search")
_WITH_OLD_AND_NEW = ("changed", "corrected", "reindexed", "account changed")


def summarise(action: str, details: Mapping[str, Any]) -> str:
    """Hashes and ids are left out."""
    between = " → " if action in _WITH_OLD_AND_NEW else ", "
    shown = ((name, value) for name, value in details.items() if name not in IDENTIFIERS)
    return "; ".join(_phrase(name, value, between) for name, value in shown)


def _phrase(name: str, value: Any, between: str) -> str:
    values = value if isinstance(value, list) else [value]
    words = ("none" if each in (None, "") else str(each) for each in values)
    return f"{name.replace('_', ' ')}: {between.join(words)}"
