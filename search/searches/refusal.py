"""When a box cannot be sought as a person or a vehicle. Light to import, for the web server."""

from indexing.engine.profiles import PROFILES, PaperProfile
from indexing.networks import store
from search.models import Sought


def refusal(asked_as: str, profile: str) -> str:
    """Why it cannot be sought as that, or blank."""
    if asked_as in (Sought.AUTO, Sought.PATTERN):
        return ""
    if isinstance(PROFILES[profile], PaperProfile):
        return f"The paper profile cannot recognise a {asked_as}. Use the default profile."
    missing = store.missing()
    return missing and f"{missing} Until then, search for it as a pattern."
