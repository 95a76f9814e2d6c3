"""The REST API for exhibits."""

from typing import IO, Any, cast
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import FileResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.fields import validated
from indexing.api.responses import binary
from search.access import searches_of, tracks_of
from search.exhibits.writing import MOST_SIGHTINGS, MOST_TRACKS, write_exhibit
from search.models import SearchJob, Track
from search.tracks.services import require_done


class ExhibitSerializer(serializers.Serializer):
    hits = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1),
        default=list,
        max_length=MOST_SIGHTINGS,
        help_text="The ids of hits, in the order that the exhibit is to have.",
        error_messages={
            "max_length": "An exhibit holds at most {max_length} sightings. Make several.",
        },
    )
    tracks = serializers.ListField(
        child=serializers.UUIDField(),
        default=list,
        max_length=MOST_TRACKS,
        help_text="The ids of tracks in the search's cases, or in its query's.",
        error_messages={
            "max_length": "An exhibit holds at most {max_length} tracks. Make several."
        },
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["hits"] and not attrs["tracks"]:
            raise ValidationError({"hits": ["Choose at least one sighting or track."]})
        return attrs


class ExhibitView(APIView):
    @extend_schema(request=ExhibitSerializer, responses=binary("application/zip"))
    def post(self, request: Request, pk: UUID) -> HttpResponseBase:
        """A zip of the chosen hits and tracks: a report, pictures, clips, tables and hashes."""
        user = cast(User, request.user)
        search = get_object_or_404(searches_of(user), pk=pk)
        if search.status != SearchJob.Status.DONE:
            return Response({"detail": "The search is not done."}, status.HTTP_409_CONFLICT)
        asked = validated(ExhibitSerializer, request.data)
        ids = list(dict.fromkeys(asked["hits"]))
        hits = search.sightings.select_related("video__case", "still").in_bulk(ids)
        if unknown := [each for each in ids if each not in hits]:
            raise ValidationError({"hits": [f"This search has no hit {unknown[0]}."]})
        tracks = _chosen_tracks(user, search, asked["tracks"])
        return _download(write_exhibit(search, [hits[each] for each in ids], tracks, user), pk)


class TrackExhibitView(APIView):
    @extend_schema(request=None, responses=binary("application/zip"))
    def post(self, request: Request, pk: UUID) -> HttpResponseBase:
        """A zip of one track: a report, its path, crops, MOTChallenge text and hashes."""
        user = cast(User, request.user)
        track = require_done(get_object_or_404(tracks_of(user), pk=pk))
        return _download(write_exhibit(None, [], [track], user), pk)


def _chosen_tracks(user: User, search: SearchJob, ids: list[UUID]) -> list[Track]:
    related = Q(video__case__in=search.cases.all()) | Q(video__case=search.query_case_id)
    tracks = tracks_of(user).filter(related).in_bulk(ids)
    if unknown := [each for each in ids if each not in tracks]:
        raise ValidationError({"tracks": [f"This search's cases have no track {unknown[0]}."]})
    return [require_done(tracks[each]) for each in dict.fromkeys(ids)]


def _download(file: IO[bytes], pk: UUID) -> HttpResponseBase:
    response = FileResponse(file, as_attachment=True, filename=f"exhibit-{pk.hex[:8]}.zip")
    response["Cache-Control"] = "no-store"
    return response
