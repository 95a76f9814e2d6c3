"""Keeps each file once, for as long as any source needs it. Callers hold the "originals" lock."""

from collections.abc import Iterable, Iterator, Sequence

from indexing.batches import batches
from indexing.models import Still, Video
from indexing.storage import Received, has_hash, original_path

_OWNERS = ((Video, "sha256"), (Still, "sha256"), (Video, "archive_sha256"))


def keep(file: Received, moved: list[Received]) -> bool:
    """Make the file an original, unless a sound one is there. Returns whether one was."""
    target = original_path(file.sha256)
    if has_hash(target, file.sha256):
        return True
    if not target.exists():
        moved.append(file)
    file.keep(target, is_synced=True)
    return False


def take_back(files: Sequence[Received]) -> None:
    unowned = set(unused(file.sha256 for file in files))  # Ctrl-C can come just after the commit
    for file in files:
        if file.sha256 in unowned and (target := original_path(file.sha256)).exists():
            file.take_back(target)


def unused(hashes: Iterable[str]) -> Iterator[str]:
    for batch in batches(hashes):
        owners = (
            model.objects.filter(**{f"{name}__in": batch}).order_by().values_list(name, flat=True)
            for model, name in _OWNERS
        )
        yield from set(batch).difference(*owners)
