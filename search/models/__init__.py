"""The search app's tables. A released migration names `search.models.new_token`."""

from search.models.bookmarks import Bookmark
from search.models.exports import REFERENCE_LENGTH, Export, ExportItem
from search.models.judgements import CLIENT_LENGTH, NOTE_LENGTH, Authored, Judgement, Verdict
from search.models.searches import (
    DEFAULT_LIMIT,
    HIGHEST_LIMIT,
    SEARCH_NAME_LENGTH,
    CoveredSource,
    SearchJob,
    SearchPart,
    Sought,
)
from search.models.shares import Share, new_token
from search.models.sightings import Appearance, DroppedHit, Sighting
from search.models.subjects import InboxNotice, Subject, SubjectView, Watch
from search.models.tracks import (
    DETECTION,
    STEP,
    Addition,
    Cut,
    GivenDetections,
    Track,
    TrackPart,
    extent_of,
)
from search.models.viewing import Viewing
from search.models.zones import ZONE_NAME_LENGTH, Zone, picture_size

__all__ = [
    "CLIENT_LENGTH",
    "DEFAULT_LIMIT",
    "DETECTION",
    "HIGHEST_LIMIT",
    "NOTE_LENGTH",
    "REFERENCE_LENGTH",
    "SEARCH_NAME_LENGTH",
    "STEP",
    "ZONE_NAME_LENGTH",
    "Addition",
    "Appearance",
    "Authored",
    "Bookmark",
    "CoveredSource",
    "Cut",
    "DroppedHit",
    "Export",
    "ExportItem",
    "GivenDetections",
    "InboxNotice",
    "Judgement",
    "SearchJob",
    "SearchPart",
    "Share",
    "Sighting",
    "Sought",
    "Subject",
    "SubjectView",
    "Track",
    "TrackPart",
    "Verdict",
    "Viewing",
    "Watch",
    "Zone",
    "extent_of",
    "new_token",
    "picture_size",
]
