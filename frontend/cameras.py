"""Proposes each chosen source's camera, from the folders that it lies in."""

import re
from collections import defaultdict
from collections.abc import Sequence

from indexing.models import CAMERA_LENGTH

# Names that say when, or what kind of file, and not where from.
_NO_CAMERA = re.compile(
    r"""(?: \d{3}[a-z_]{5}$ | [\W\d_] | (?<=\d)[ymdhstz] | dcim | private | avchd | bdmv | stream
      | cctv | footage | evidence | exports? | backups? | downloads | desktop | new.folder | dis[ck]
      | (?:video|movie|clip|record|recording|photo|picture|image|still|snapshot|file)s?
      | dav | mp4 | jpe?g )*+""",
    re.VERBOSE | re.IGNORECASE,
)
_CHANNEL = re.compile(r"(?<![a-z])(?:ch|channel|cam|camera)[ _-]?0*(\d+)", re.IGNORECASE)


def propose_cameras(paths: Sequence[str]) -> list[str]:
    """For each path, the nearest folder that could name a camera, or ""."""
    proposed = [_nearest_name(path.split("/")[:-1]) for path in paths]
    channels = defaultdict(set)
    for camera, path in zip(proposed, paths, strict=True):
        channels[camera].update(_CHANNEL.findall(path.rpartition("/")[2])[:1])
    # A folder of several channels is a recorder's.
    return [camera if len(channels[camera]) < 2 else "" for camera in proposed]


def _nearest_name(folders: list[str]) -> str:
    names = (name for name in reversed(folders) if not _NO_CAMERA.fullmatch(name))
    return next(names, "").strip()[:CAMERA_LENGTH]
