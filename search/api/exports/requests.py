"""What may be asked of an export."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.fields import BooleanField

from search.access import searches_of, subjects_of, tracks_of
from search.exhibits.exports import MOST_SIGHTINGS, MOST_TRACKS, CannotExport, start_export
from search.models import REFERENCE_LENGTH, Export, Judgement, SearchJob, Sighting, Subject, Track
from search.subjects.chronology import chronology
from search.tracks.services import require_done

MOST_SIGHTINGS_AT_ONCE = 100
_TOO_MANY = "An exhibit holds at most {max_length} %s. Make several."


def _hits(most: int, help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1),
        required=False,
        max_length=most,
        help_text=help_text,
        error_messages={"max_length": _TOO_MANY % "sightings"},
    )


def _tracks() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.UUIDField(),
        default=list,
        max_length=MOST_TRACKS,
        help_text="The ids of tracks, in the cases of any search, its query or any subject.",
        error_messages={"max_length": _TOO_MANY % "tracks"},
    )


class ExhibitOptionsSerializer(serializers.Serializer):
    reference = serializers.CharField(max_length=REFERENCE_LENGTH, allow_blank=True, default="")
    film = BooleanField(default=False, help_text="Add the film, and mark the subject in the clips.")
    redact = BooleanField(default=False, help_text="Hide everyone but the subject.")
    notes = BooleanField(default=False, help_text="Include members' notes.")
    names = BooleanField(default=False, help_text="Include user names.")

    def validate_reference(self, reference: str) -> str:
        return " ".join(reference.split())


class ExhibitSerializer(ExhibitOptionsSerializer):
    hits = _hits(MOST_SIGHTINGS_AT_ONCE, "Their ids, in the order that the exhibit is to have.")
    tracks = _tracks()


class ExportRequestSerializer(ExhibitOptionsSerializer):
    search = serializers.UUIDField(required=False)
    subject = serializers.UUIDField(required=False)
    hits = _hits(MOST_SIGHTINGS, "Ids from the search, or from the subject's chronology (or all).")
    tracks = _tracks()
    film = BooleanField(default=True, help_text="Add the film, and mark the subject in the clips.")
    redact = BooleanField(default=True, help_text="Hide everyone but the subject.")
    review = BooleanField(
        default=True, help_text="If redacted, wait for `approve/` before writing."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "search" in attrs and "subject" in attrs:
            raise ValidationError({"subject": ["Give a search or a subject, not both."]})
        return attrs


class ExportEditsSerializer(serializers.Serializer):
    edits = serializers.DictField(help_text="`hidden` and `revealed` ids, and `drawn` boxes.")
    edit_count = serializers.IntegerField(min_value=0, max_value=2**30, help_text="As last read.")


class ApprovalSerializer(serializers.Serializer):
    edit_count = serializers.IntegerField(
        min_value=0, default=None, help_text="The sum of its items'. If stale, it is refused."
    )


@transaction.atomic  # so that nothing is deleted between being found and being listed
def start_as_asked(
    user: User,
    *,
    search: UUID | None = None,
    subject: UUID | None = None,
    hits: list[int] | None = None,
    tracks: list[UUID],
    **options: Any,
) -> Export:
    origin: dict[str, Any] = {}
    sightings: list[Any] = []
    related = Q()
    if search:
        found = origin["search"] = get_object_or_404(searches_of(user), pk=search)
        sightings = _search_hits(found, hits or [])
        related = Q(video__case__in=found.cases.all()) | Q(video__case=found.query_case_id)
    elif subject:
        origin["subject"] = get_object_or_404(subjects_of(user), pk=subject)
        sightings = _subject_sightings(origin["subject"], hits)
        related = Q(video__case=origin["subject"].case_id)
    elif hits:
        raise ValidationError({"hits": ["Say which search or subject these are of."]})
    if not sightings and not tracks:
        raise ValidationError({"hits": ["Choose at least one sighting or track."]})
    return start_export(user, sightings, _chosen_tracks(user, related, tracks), **origin, **options)


def _picked(ids: list[Any], known: dict[Any, Any], field: str, lack: str) -> list[Any]:
    if unknown := [each for each in ids if each not in known]:
        raise ValidationError({field: [f"{lack} {unknown[0]}."]})
    return [known[each] for each in dict.fromkeys(ids)]


def _search_hits(search: SearchJob, ids: list[int]) -> list[Sighting]:
    if search.status != SearchJob.Status.DONE:
        raise CannotExport("The search is not done.")
    hits = search.sightings.select_related("video__case", "still").in_bulk(ids)
    return _picked(ids, hits, "hits", "This search has no hit")


def _subject_sightings(subject: Subject, ids: list[int] | None) -> list[Judgement]:
    confirmed = {entry.review.history[0].pk: entry.shown for entry in chronology(subject)}
    if ids is None and len(confirmed) > MOST_SIGHTINGS:
        raise ValidationError({"hits": [_TOO_MANY.format(max_length=MOST_SIGHTINGS) % "sightings"]})
    wanted = [*confirmed] if ids is None else ids
    return _picked(wanted, confirmed, "hits", "This subject has no confirmed sighting")


def _chosen_tracks(user: User, related: Q, ids: list[UUID]) -> list[Track]:
    tracks = tracks_of(user).filter(related).in_bulk(ids)
    return [*map(require_done, _picked(ids, tracks, "tracks", "Its cases have no track"))]
