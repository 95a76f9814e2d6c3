"""Adds sources from the server's own disk, and keeps account of what became of each."""

from dataclasses import dataclass, field
from pathlib import Path

from indexing.footage.archives import NoFootage
from indexing.footage.folders import Source
from indexing.footage.library import Details, Refused
from indexing.models import Video
from indexing.storage import printable


@dataclass
class Intake:
    added: dict[int, tuple[Path, bool]] = field(default_factory=dict)  # by video: file, and if new
    skipped: list[Path] = field(default_factory=list)
    errors: dict[Path, str] = field(default_factory=dict)

    def take(self, source: Source, details: Details) -> Video | None:
        """Gives the first video that it makes. Raises OSError, since that may pass."""
        try:
            arrival = source.add_all(details)
        except NoFootage:
            self.skipped.append(source.path)
            return None
        except Refused as error:
            self.errors[source.path] = str(error)
            return None
        self.skipped += [source.path / name for name in arrival.skipped]
        for video, is_new in arrival.sources:
            self.added.setdefault(video.pk, (_path_in(source.path, video), is_new))
        return arrival.sources[0][0]


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def _path_in(path: Path, video: Video) -> Path:
    """Where the source lies, if `path` is of the zip that it came in."""
    _, zip_name, inside = f"/{video.path}".partition(f"/{printable(path.name)}/")
    return path / inside if zip_name and path.is_file() else path
