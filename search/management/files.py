"""For commands that read a video file and write another file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management.base import CommandError

from indexing.media.errors import UnreadableMedia


def check_files(video: Path, out: Path, *others: Path | None) -> None:
    """Before the work, which may be long. `others` are read too."""
    for source in filter(None, (video, *others)):
        source.stat()
        if out.exists() and out.samefile(source):
            raise CommandError(f"--out would replace {source}. Name another file.")
    if not video.is_file():
        raise CommandError(f"{video} is not a video file.")
    if out.exists() and not out.is_file():
        raise CommandError(f"--out must name an ordinary file, and {out} is not one.")
    folder = next(each for each in out.resolve().parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise CommandError(f"--out: {folder} is not a folder that you can write to.")


@contextmanager
def reporting_errors(video: Path, out: Path) -> Iterator[None]:
    try:
        yield
    except UnreadableMedia as error:
        raise CommandError(f"{video}: {error}") from error
    except OSError as error:
        raise CommandError(f"{error.filename or out}: {error.strerror}.") from error
    except KeyboardInterrupt:
        raise CommandError("Stopped. Nothing was written.", returncode=130) from None
