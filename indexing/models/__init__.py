"""The indexing app's tables. A released migration names `indexing.models.random_id`."""

from indexing.models.audit import AppendOnly, AuditEntry
from indexing.models.cases import CASE_NAME_LENGTH, Case, random_id
from indexing.models.footage import (
    CAMERA_LENGTH,
    DatedFile,
    Still,
    StillQuerySet,
    TimeSource,
    Video,
    VideoQuerySet,
)
from indexing.models.forests import DEFAULT_PROFILE, EVERY_FRAME, Forest, IndexJob, Segment
from indexing.models.revisions import (
    Conversion,
    Measured,
    Revision,
    box_measurement,
    measurement,
    time_measurement,
)

__all__ = [
    "CAMERA_LENGTH",
    "CASE_NAME_LENGTH",
    "DEFAULT_PROFILE",
    "EVERY_FRAME",
    "AppendOnly",
    "AuditEntry",
    "Case",
    "Conversion",
    "DatedFile",
    "Forest",
    "IndexJob",
    "Measured",
    "Revision",
    "Segment",
    "Still",
    "StillQuerySet",
    "TimeSource",
    "Video",
    "VideoQuerySet",
    "box_measurement",
    "measurement",
    "random_id",
    "time_measurement",
]
