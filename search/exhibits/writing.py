"""Puts an exhibit together, with one frame in memory at a time."""

import hashlib
import math
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from PIL import Image, ImageDraw

from indexing import audit
from indexing.frames import frame_pixels, load_survey
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture
from indexing.media.viewing import write_clip
from indexing.models import Still, Video
from indexing.storage import sha256_of
from search import pictures
from search.accounts import describe_sources
from search.exhibits.archive import Archive
from search.exhibits.facts import Facts, clip_frames, facts_of
from search.exhibits.report import Entry, embedded, render_report
from search.models import SearchJob, Sighting

MOST_SIGHTINGS = 100
REPORT_PICTURE_SIDE = 1280
COVERAGE_COLUMNS = [
    *("name", "camera", "kind", "state", "reason", "start", "end", "samples_per_second", "hits"),
    *("seconds_searched", "seconds_excluded", "seconds_unavailable"),
    *("stills_searched", "stills_excluded", "stills_unavailable"),
    *("undated", "damaged", "retimed", "deleted"),
]


def write_exhibit(search: SearchJob, sightings: Sequence[Sighting], user: User) -> IO[bytes]:
    """The zip, as a file that vanishes when it is closed. The export goes into the audit log.

    Raises UnreadableMedia if an original is missing or altered, or a frame cannot be decoded.
    """
    origins = {each.still or each.video for each in sightings}
    if search.video and search.frame is not None:
        origins.add(search.video.stills.filter(frame=search.frame).first() or search.video)
    for origin in origins:
        _check_original(origin)
    made = timezone.now().astimezone(search.zone)
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile(dir=settings.DATA_DIR / "tmp"))
        with ZipFile(file, "w") as zip_file:
            _fill(Archive(zip_file, made), search, sightings, user, made)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        for case in search.cases.all():
            hits = [each.pk for each in sightings if each.video.case_id == case.pk]
            audit.record(user, "exported", case, str(search), hits=hits, sha256=sha256)
        file.seek(0)
        on_failure.pop_all()
    return file


def _check_original(origin: Video | Still) -> None:
    """The report vouches for this hash, so it is taken again."""
    try:
        sha256 = sha256_of(origin.original)
    except FileNotFoundError:
        raise UnreadableMedia(f"The original of {origin} is missing. Add it again.") from None
    if sha256 != origin.sha256:
        raise UnreadableMedia(
            f"The original of {origin} has changed since it was received. Add it again."
        )


def _fill(
    archive: Archive, search: SearchJob, sightings: Sequence[Sighting], user: User, made: datetime
) -> None:
    entries = [_add_sighting(archive, each, number) for number, each in enumerate(sightings, 1)]
    query = ""
    if search.has_picture:
        query = embedded(pictures.query_crop(search).read_bytes())
        marked_query = marked(pictures.query_pixels(search), search.box)
        archive.add("query-marked.png", encode_picture(marked_query, "png"))
    sources = describe_sources(search, search.sources.all())
    columns = [field.name for field in fields(Facts)]
    archive.add_table("sightings.csv", columns, (vars(entry.facts) for entry in entries))
    archive.add_table("coverage.csv", COVERAGE_COLUMNS, sources)
    archive.add("report.html", render_report(search, query, entries, sources, user, made).encode())
    archive.add_manifest()


def _add_sighting(archive: Archive, sighting: Sighting, number: int) -> Entry:
    facts, video = facts_of(sighting, number), sighting.video
    try:
        pixels = frame_pixels(video, sighting.frame)
    except UnreadableMedia as error:
        raise UnreadableMedia(f"{video}: {error}") from error
    archive.add(facts.frame_file, encode_picture(pixels, "png"))
    pixels = marked(pixels, sighting.box)
    archive.add(facts.marked_file, encode_picture(pixels, "png"))
    if frames := clip_frames(sighting):
        with tempfile.NamedTemporaryFile(dir=settings.DATA_DIR / "tmp") as clip:
            write_clip(video.original, load_survey(video), frames, Path(clip.name))
            with Path(clip.name).open("rb") as file:
                archive.add_file(facts.clip_file, file)
    return Entry(
        facts,
        picture=embedded(encode_picture(pixels, "jpeg", REPORT_PICTURE_SIDE)),
        crop=embedded(pictures.sighting_crop(sighting).read_bytes()),
    )


def marked(pixels: np.ndarray, box: Sequence[float]) -> np.ndarray:
    """A copy with a line round the box, never over it: yellow on black, to show in print too."""
    image = Image.fromarray(pixels)
    x, y, width, height = box
    line = max(1, round(max(image.size) / 800))
    for colour, reach, thickness in [("black", 4 * line, 4 * line), ("yellow", 3 * line, 2 * line)]:
        corners = (
            math.floor(x) - reach,
            math.floor(y) - reach,
            math.ceil(x + width) + reach - 1,
            math.ceil(y + height) + reach - 1,
        )
        ImageDraw.Draw(image).rectangle(corners, outline=colour, width=thickness)
    return np.asarray(image)
