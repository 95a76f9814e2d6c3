"""Puts an exhibit together, with one frame in memory at a time."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile
from zoneinfo import ZoneInfo

from django.utils import timezone

from indexing.media.errors import UnreadableMedia
from indexing.models import Still, Video
from indexing.storage import CHUNK_BYTES
from search.exhibits.archive import Archive
from search.exhibits.coverage import add_coverage
from search.exhibits.exhibit import PICTURE_COST, TRANSFORMATION_COLUMNS, Exhibit
from search.exhibits.film import add_film
from search.exhibits.pdf import report_as_pdf
from search.exhibits.progress import ExportProgress
from search.exhibits.query import add_query, query_origin
from search.exhibits.report import describe_search, render_report
from search.exhibits.sightings import add_sightings
from search.exhibits.stretches import Stretch, word_redaction
from search.exhibits.tracks import add_tracks
from search.models import Export, ExportItem
from search.tracks.views import STRIP_CROPS

CHUNK_COST = 0.2  # of hashing a chunk, against that of a frame
REPORT_COST = 50


def work_of_writing(export: Export, stretches: Sequence[Stretch]) -> float:
    frames = sum(len(each.item.frames) for each in stretches if export.film or not each.item.track)
    tracks = {each.item.track_id for each in stretches} - {None}
    pictures = 2 * len(stretches) + STRIP_CROPS * len(tracks)
    chunks = sum(origin.size for origin in _origins(export, stretches)) / CHUNK_BYTES
    return frames * (1 + export.film) + pictures * PICTURE_COST + chunks * CHUNK_COST + REPORT_COST


def write_exhibit(
    export: Export, stretches: Sequence[Stretch], scratch: Path, progress: ExportProgress
) -> bool:
    """Write the zip and any film into `scratch`. Says whether it holds a note of other cases.

    Raises UnreadableMedia if an original is missing or altered, or a frame cannot be decoded.
    """
    for origin in _origins(export, stretches):
        _check_original(origin, progress)
    made = timezone.now().astimezone(ZoneInfo(export.time_zone))
    sightings, tracks = (
        [each for each in stretches if each.item.kind == kind] for kind in ExportItem.Kind
    )
    with ZipFile(scratch / export.zip_path.name, "w") as zip_file:
        archive = Archive(zip_file, made)
        exhibit = Exhibit(export, archive, scratch, progress)
        entries = add_sightings(exhibit, sightings) if export.search or export.subject else []
        told: dict[str, Any] = {"entries": entries, "tracks": add_tracks(exhibit, tracks)}
        told["redaction"] = word_redaction(stretches)
        if search := export.search:
            told |= add_coverage(archive, search, {each.video.pk for each in stretches})
            told |= describe_search(search, [each.video for each in stretches])
            told["query"] = add_query(exhibit, search)
        if export.film:
            told["scenes"] = add_film(exhibit, stretches)
        archive.add_table("transformations.csv", TRANSFORMATION_COLUMNS, exhibit.transformations)
        names = {exhibit.case_name(each.video.case) for each in stretches}
        report = render_report(export, told, names, made)
        archive.add("report.html", report.encode())
        progress.advance(0)
        archive.add("report.pdf", report_as_pdf(report, export.reference, made, scratch))
        archive.add_manifest()
    cases = set(export.cases.values_list("pk", flat=True))
    return any(not cases.issuperset(entry.note_cases) for entry in entries)


def _origins(export: Export, stretches: Sequence[Stretch]) -> set[Video | Still]:
    query = export.search and query_origin(export.search)
    return {each.origin for each in stretches} | ({query} if query else set())


def _check_original(origin: Video | Still, progress: ExportProgress) -> None:
    """The report vouches for this hash, so it is taken again."""
    digest = hashlib.sha256()
    try:
        with origin.original.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                digest.update(chunk)
                progress.advance(CHUNK_COST)
    except FileNotFoundError:
        raise UnreadableMedia(f"The original of {origin} is missing. Add it again.") from None
    if digest.hexdigest() != origin.sha256:
        raise UnreadableMedia(
            f"The original of {origin} has changed since it was received. Add it again."
        )
