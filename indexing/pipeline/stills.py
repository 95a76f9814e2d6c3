"""Reads a folder's pictures so that none can take its neighbours with it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from django.conf import settings

from indexing.engine.samples import Sample
from indexing.footage.frames import still_pixels
from indexing.footage.parts import add_pages, add_video_part
from indexing.footage.previews import keep_preview
from indexing.jobs.leases import Lease
from indexing.media.crash_check import pictures_that_crash
from indexing.media.errors import UnreadableMedia
from indexing.media.picture_contents import Contents, picture_contents
from indexing.media.pictures import read_picture
from indexing.models import Still, Video

STILLS_NAMED = 10  # in warnings of one kind


def still_slices(total: int, most: int) -> list[range]:
    """Runs of frames of nearly one length."""
    count = math.ceil(total / most)
    edges = [total * number // count for number in range(count + 1)]
    return [range(*pair) for pair in pairwise(edges)]


def summarise_warnings(warnings: Iterator[str], summary: str) -> list[str]:
    """All of a few warnings or, of many, their number and the first three."""
    first = list(islice(warnings, STILLS_NAMED))
    more = sum(1 for _ in warnings)
    return [summary.format(len(first) + more), *first[:3]] if more else first


def crashing_originals(lease: Lease[Any], stills: list[Still]) -> set[Path]:
    """After a failed attempt, the originals that must be left out so that the rest are indexed."""
    if lease.job.attempts == 1:
        return set()
    originals = dict.fromkeys(still.original for still in stills)
    return pictures_that_crash(originals, settings.STALL_SECONDS / 2, lambda: lease.report(0))


def look_through(lease: Lease[Any], stills: list[Still]) -> list[Contents]:
    """Give sources to what else their files hold, and note on each still what cannot be read."""
    found = []
    for still in stills:
        lease.report(0)
        with suppress(UnreadableMedia):  # training will say why
            if not still.video.label:  # a part's file has been looked through
                found.append(picture_contents(still.original))
                _keep_contents(lease, still, found[-1])
    return found


def _keep_contents(lease: Lease[Any], still: Still, contents: Contents) -> None:
    is_thumbnail, unread = contents.is_raw and _is_thumbnail(still), " ".join(contents.unread)
    if not (is_thumbnail or contents.pages or contents.videos or unread != still.unread):
        return
    with lease.writing():
        still.unread = unread
        still.save(update_fields=["unread"])
        if is_thumbnail:
            add_pages(still, [0], "full size")
        if contents.pages:
            add_pages(still, contents.pages, "further pictures")
        for part in contents.videos:
            add_video_part(still, part)


def _is_thumbnail(still: Still) -> bool:
    """Whether an earlier version indexed a RAW file at a far smaller size. It stays at that."""
    with suppress(UnreadableMedia):
        if still.width and still.height:
            height, width, _ = read_picture(still.original).shape
            return width * height > 2 * still.width * still.height
    return False


def unread_warnings(video: Video) -> list[str]:
    unread = video.stills.filter(error="").exclude(unread="").values_list("name", "unread")
    return summarise_warnings(
        (f"{name}: {why}" for name, why in unread.iterator()),
        "{:,} pictures are searched only in part.",
    )


def read_stills(stills: list[Still], crashing: set[Path]) -> Iterator[Sample]:
    """Decode each still, noting on it its size or why it cannot be read."""
    for still in stills:
        if still.original in crashing:
            still.error = "The picture crashes or hangs the decoder."
            continue
        try:
            pixels = still_pixels(still)
        except UnreadableMedia as error:
            still.error = str(error)
            continue
        still.error = ""
        still.height, still.width = pixels.shape[:2]
        keep_preview(still, pixels)
        yield Sample(still.frame, 0.0, pixels)
