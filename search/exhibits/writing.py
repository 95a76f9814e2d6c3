"""Puts an exhibit together, with one frame in memory at a time."""

import hashlib
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from indexing.cases import audit
from indexing.footage.frames import frame_pixels, load_survey
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture
from indexing.media.viewing import write_clip
from indexing.models import Still, Video
from indexing.storage import sha256_of
from search import pictures
from search.coverage.record import describe_sources
from search.exhibits.archive import Archive
from search.exhibits.coverage import add_coverage
from search.exhibits.facts import JUDGEMENT_COLUMNS, Facts, clip_frames, facts_of, judgement_rows
from search.exhibits.marking import marked
from search.exhibits.report import (
    REPORT_PICTURE_SIDE,
    Entry,
    describe_search,
    embedded,
    render_report,
)
from search.exhibits.tracks import add_tracks
from search.judgements.reviews import Opinion, Reviews
from search.judgements.services import reader
from search.models import SearchJob, Sighting, Track

MOST_SIGHTINGS = 100
MOST_TRACKS = 20


def write_exhibit(
    search: SearchJob | None, sightings: Sequence[Sighting], tracks: Sequence[Track], user: User
) -> IO[bytes]:
    """The zip, as a file that vanishes when it is closed. The export goes into the audit log.

    Raises UnreadableMedia if an original is missing or altered, or a frame cannot be decoded.
    """
    origins = {each.still or each.video for each in sightings} | {each.video for each in tracks}
    if search and search.video and search.frame is not None:
        origins.add(search.video.stills.filter(frame=search.frame).first() or search.video)
    for origin in origins:
        _check_original(origin)
    made = timezone.now().astimezone(search.zone if search else tracks[0].video.case.zone)
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile(dir=settings.DATA_DIR / "tmp"))
        with ZipFile(file, "w") as zip_file:
            archive = Archive(zip_file, made)
            told = _add_search(archive, search, sightings, user) if search else {}
            told["tracks"] = add_tracks(archive, tracks)
            cases = search.cases.all() if search else [tracks[0].video.case]
            archive.add("report.html", render_report(told, cases, user, made).encode())
            archive.add_manifest()
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        for track in tracks:
            track.log(user, "exported", exhibit_sha256=sha256)
        for case in cases if search else ():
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


def _add_search(
    archive: Archive, search: SearchJob, sightings: Sequence[Sighting], user: User
) -> dict[str, Any]:
    """Gives what the report is to say of it."""
    reviews, read, entries = Reviews.of(search), reader(user), []
    for number, sighting in enumerate(sightings, 1):
        review = reviews.on(sighting)
        review.show_on(sighting)
        entries.append(_add_sighting(archive, sighting, number, review.verdict, read(review)))
    query = ""
    if search.has_picture:
        query = embedded(pictures.query_crop(search).read_bytes())
        marked_query = marked(pictures.query_pixels(search), search.box)
        archive.add("query-marked.png", encode_picture(marked_query, "png"))
    sources = describe_sources(search, search.sources.all())
    columns = [field.name for field in fields(Facts)]
    archive.add_table("sightings.csv", columns, (vars(entry.facts) for entry in entries))
    judgements = (row for entry in entries for row in entry.judgements)
    archive.add_table("judgements.csv", JUDGEMENT_COLUMNS, judgements)
    return describe_search(search, query, entries, sources) | add_coverage(archive, search, sources)


def _add_sighting(
    archive: Archive, sighting: Sighting, number: int, verdict: str, opinions: Sequence[Opinion]
) -> Entry:
    facts, video = facts_of(sighting, number, verdict, opinions), sighting.video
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
        judgement_rows(number, opinions, video.case.zone),
        picture=embedded(encode_picture(pixels, "jpeg", REPORT_PICTURE_SIDE)),
        crop=embedded(pictures.sighting_crop(sighting).read_bytes()),
    )
