"""The search app's tables. A released migration names `search.models.new_token`."""

from search.models.judgements import CLIENT_LENGTH, NOTE_LENGTH, Authored, Judgement, Verdict
from search.models.searches import (
    DEFAULT_LIMIT,
    HIGHEST_LIMIT,
    CoveredSource,
    SearchJob,
    SearchPart,
    Share,
    Sought,
    new_token,
)
from search.models.sightings import Appearance, Sighting
from search.models.tracks import (
    DETECTION,
    STEP,
    Addition,
    Cut,
    GivenDetections,
    Part,
    Track,
    extent_of,
)

__all__ = [
    "CLIENT_LENGTH",
    "DEFAULT_LIMIT",
    "DETECTION",
    "HIGHEST_LIMIT",
    "NOTE_LENGTH",
    "STEP",
    "Addition",
    "Appearance",
    "Authored",
    "CoveredSource",
    "Cut",
    "GivenDetections",
    "Judgement",
    "Part",
    "SearchJob",
    "SearchPart",
    "Share",
    "Sighting",
    "Sought",
    "Track",
    "Verdict",
    "extent_of",
    "new_token",
]
