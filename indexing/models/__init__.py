"""The indexing app's tables. A released migration names `indexing.models.random_id`."""

from indexing.models.audit import AppendOnly, AuditEntry
from indexing.models.cases import CASE_NAME_LENGTH, Case, random_id
from indexing.models.clocks import ClockJob, ClockStretch, Reading
from indexing.models.dating import DatedFile, StatedTime, TimeSource, elapsed_at, even_stretches
from indexing.models.footage import CAMERA_LENGTH, FOLDER_LENGTH, Video, VideoQuerySet
from indexing.models.forests import DEFAULT_PROFILE, EVERY_FRAME, Forest, IndexJob, Segment
from indexing.models.lookups import Mentions
from indexing.models.rechecks import RecheckJob
from indexing.models.revisions import (
    Conversion,
    Measured,
    Revision,
    box_measurement,
    measurement,
    time_measurement,
)
from indexing.models.stills import Still
from indexing.models.visits import (
    Visit,
    VisitIndex,
    VisitJob,
    VisitQuerySet,
    current_versions,
    footprints,
)
from indexing.models.watched_files import WatchedFile

__all__ = [
    "CAMERA_LENGTH",
    "CASE_NAME_LENGTH",
    "DEFAULT_PROFILE",
    "EVERY_FRAME",
    "FOLDER_LENGTH",
    "AppendOnly",
    "AuditEntry",
    "Case",
    "ClockJob",
    "ClockStretch",
    "Conversion",
    "DatedFile",
    "Forest",
    "IndexJob",
    "Measured",
    "Mentions",
    "Reading",
    "RecheckJob",
    "Revision",
    "Segment",
    "StatedTime",
    "Still",
    "TimeSource",
    "Video",
    "VideoQuerySet",
    "Visit",
    "VisitIndex",
    "VisitJob",
    "VisitQuerySet",
    "WatchedFile",
    "box_measurement",
    "current_versions",
    "elapsed_at",
    "even_stretches",
    "footprints",
    "measurement",
    "random_id",
    "time_measurement",
]
