"""The REST API for exhibits."""

from typing import cast
from uuid import UUID

from django.contrib.auth.models import User
from django.http import FileResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.responses import binary
from search.access import searches_of
from search.exhibits.writing import MOST_SIGHTINGS, write_exhibit
from search.models import SearchJob


class ExhibitSerializer(serializers.Serializer):
    hits = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1),
        allow_empty=False,
        max_length=MOST_SIGHTINGS,
        help_text="The ids of hits, in the order that the exhibit is to have.",
        error_messages={
            "empty": "Choose at least one sighting.",
            "max_length": "An exhibit holds at most {max_length} sightings. Make several.",
        },
    )


class ExhibitView(APIView):
    @extend_schema(request=ExhibitSerializer, responses=binary("application/zip"))
    def post(self, request: Request, pk: UUID) -> HttpResponseBase:
        """A zip of the chosen hits: a report, frames, clips, a CSV and a manifest of hashes."""
        user = cast(User, request.user)
        search = get_object_or_404(searches_of(user), pk=pk)
        if search.status != SearchJob.Status.DONE:
            return Response({"detail": "The search is not done."}, status.HTTP_409_CONFLICT)
        asked = ExhibitSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        ids = list(dict.fromkeys(asked.validated_data["hits"]))
        hits = search.sightings.select_related("video__case", "still", "judged_by").in_bulk(ids)
        if unknown := [each for each in ids if each not in hits]:
            raise ValidationError({"hits": [f"This search has no hit {unknown[0]}."]})
        file = write_exhibit(search, [hits[each] for each in ids], user)
        response = FileResponse(file, as_attachment=True, filename=f"exhibit-{pk.hex[:8]}.zip")
        response["Cache-Control"] = "no-store"
        return response
