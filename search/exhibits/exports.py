"""Starts, reviews and deletes exports."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from rest_framework import status
from rest_framework.exceptions import APIException

from indexing.cases.holds import require_no_hold
from indexing.jobs.cancellation import retry_job
from indexing.jobs.reserve import using_reserve
from indexing.networks import store
from search.exhibits.choosing import sighting_items, track_items
from search.judgements.reviews import Reviews
from search.models import Export, ExportItem, Judgement, SearchJob, Sighting, Subject, Track
from search.redaction.plans import Plan
from search.subjects.chronology import reviews_of

MOST_SIGHTINGS = 500
MOST_TRACKS = 20


class CannotExport(APIException):
    status_code = status.HTTP_409_CONFLICT


def reviews_for(export: Export) -> Reviews:
    if export.subject:
        return reviews_of(export.subject)
    return Reviews.of(export.search) if export.search else Reviews([])


@transaction.atomic
def start_export(
    user: User,
    sightings: Sequence[Sighting | Judgement],
    tracks: Sequence[Track],
    *,
    search: SearchJob | None = None,
    subject: Subject | None = None,
    **options: Any,
) -> Export:
    """The sightings are the search's or the subject's. The `options` are fields of an Export."""
    export = Export(created_by=user, search=search, subject=subject, **options)
    if export.redact and (problem := store.missing()):
        raise CannotExport(f"Nobody can be hidden. {problem}")
    items = [
        *sighting_items(sightings, reviews_for(export), export.film),
        *track_items(tracks, export.film),
    ]
    cases: set[Any] = {item.video.case_id for item in items}
    if search:
        cases |= {*search.cases.values_list("pk", flat=True), search.query_case_id} - {None}
    export.time_zone = search.zone.key if search else items[0].video.case.time_zone
    export.reference = export.reference or (subject and subject.reference) or export.pk.hex[:8]
    export.review = export.review and export.redact
    export.stage = Export.Stage.PLANNING if export.review else Export.Stage.WRITING
    export.save()
    export.cases.set(cases)
    for item in items:
        item.export = export
    ExportItem.objects.bulk_create(items)
    asked = ("reference", "film", "redact", "review", "notes", "names")
    export.log(user, "prepared", **{name: getattr(export, name) for name in asked})
    export.enqueue()
    return export


@transaction.atomic
def edit_redaction(user: User, item: ExportItem, edits: dict[str, Any], edit_count: int) -> None:
    """`edit_count` is the one that the editor saw. Raises ValueError if the edits are unsound."""
    _require_review(item.export)
    summary = Plan.from_json(item.plan).edited(edits).summary()
    unchanged = ExportItem.objects.filter(pk=item.pk, edit_count=edit_count)
    if not unchanged.update(edits=edits, edit_count=edit_count + 1):
        raise CannotExport("Someone else has changed who is hidden here. Reload the page.")
    item.edits, item.edit_count = edits, edit_count + 1
    item.export.log(user, "redacted", item=str(item), **summary)


@transaction.atomic
def approve_export(user: User, export: Export, edit_count: int | None = None) -> None:
    """End the review. With the sum of its items' `edit_count`, no unseen edit is approved."""
    _require_review(export)
    if edit_count not in (None, sum(export.items.values_list("edit_count", flat=True))):
        raise CannotExport("Someone else has changed who is hidden. Reload the page.")
    Export.objects.filter(pk=export.pk).expire(
        stage=Export.Stage.WRITING, created_by=user, attempts=0, finished=None
    )
    export.log(user, "approved")
    export.enqueue()


def _require_review(export: Export) -> None:
    now = Export.objects.filter(pk=export.pk).first()
    if not now or not now.awaits_review:
        raise CannotExport("The export is not waiting for a review.")


@transaction.atomic
def retry_export(user: User, export: Export) -> bool:
    if not export.items.exists():
        raise CannotExport(export.error)
    if retried := retry_job(user, export):
        Export.objects.filter(pk=export.pk).update(created_by=user)
    return retried


@using_reserve
@transaction.atomic
def delete_export(user: User, export: Export) -> None:
    require_no_hold(export.cases.all())
    export.log(user, "deleted", sha256=export.sha256)
    Export.objects.filter(pk=export.pk).delete()
