"""The REST API for browsing a case's people and vehicles."""

from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView, get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.fields import id_field, validated
from indexing.api.visit_serializers import VisitLooksSerializer, VisitSerializer, visits_by_id
from indexing.attributes.direction import DIRECTIONS
from indexing.attributes.matching import PARTS
from indexing.cases.access import cases_of
from indexing.cases.cameras import spellings
from indexing.models import Case, Video
from search.api.refusals import refusing
from search.api.search_requests import SearchRequestSerializer
from search.browsing.listing import VisitDescription, list_visits
from search.browsing.phrases import read_line
from search.browsing.sources import Caveat
from search.filters.scope import Scope, read_dates

CAVEATS = [each.value for each in Caveat]
MOST_NAMED = 100  # sources, for each caveat
PATH_ROWS = 120  # enough for a preview's box
LINE_LENGTH = 300


class BrowsingSerializer(VisitLooksSerializer):
    video = id_field(required=False)
    bag = serializers.BooleanField(default=False, help_text="Put those who carry one first.")
    direction = serializers.ChoiceField(DIRECTIONS, required=False, help_text="In the picture.")
    shortest = serializers.FloatField(required=False, min_value=0, help_text="Seconds in view.")
    longest = serializers.FloatField(required=False, min_value=0)
    page = serializers.CharField(required=False, help_text="A number, or `last`.")
    page_size = serializers.IntegerField(required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        known = SearchRequestSerializer().get_fields()
        shared = {name: known[name] for name in ("camera", "from", "to", "day_from", "day_to")}
        return super().get_fields() | shared

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "longest" in attrs and not attrs.get("shortest", 0) <= attrs["longest"]:
            raise serializers.ValidationError({"longest": ["The longest stay is too short."]})
        return attrs


class NamedSourceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    camera = serializers.CharField()


class BrowsingCaveatSerializer(serializers.Serializer):
    reason = serializers.ChoiceField(CAVEATS)
    count = serializers.IntegerField(help_text="Of sources.")
    sources = NamedSourceSerializer(many=True, help_text=f"The first {MOST_NAMED}.")


class BrowsedVisitsSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = VisitSerializer(many=True)
    clear = serializers.IntegerField(
        allow_null=True, help_text="How many of the first clearly have the colours and the bag."
    )
    caveats = BrowsingCaveatSerializer(many=True)


class CaseVisitsView(GenericAPIView):
    @extend_schema(parameters=[BrowsingSerializer], responses=BrowsedVisitsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """By corrected time. `upper`, `lower` and `bag` change the order, and hide nobody."""
        case = get_object_or_404(cases_of(request.user), pk=pk)
        asked = validated(BrowsingSerializer, request.query_params)
        with refusing():
            listing = list_visits(_chosen(case, asked), case.zone, _description(case, asked))
        page: Any = self.paginate_queryset(listing.ids)  # type: ignore[arg-type]
        context = {**self.get_serializer_context(), "path_rows": PATH_ROWS}
        rows = VisitSerializer(visits_by_id(list(map(int, page))), many=True, context=context)
        answer = self.get_paginated_response(rows.data)
        named = [pk for ids in listing.caveats.values() for pk in ids[:MOST_NAMED]]
        sources = case.videos.only("case", "name", "camera").in_bulk(named)
        caveats = [
            {
                "reason": reason,
                "count": len(ids),
                "sources": [sources[pk] for pk in ids[:MOST_NAMED] if pk in sources],
            }
            for reason, ids in listing.caveats.items()
        ]
        answer.data["clear"] = listing.clear
        answer.data["caveats"] = BrowsingCaveatSerializer(caveats, many=True).data
        return answer


def _chosen(case: Case, asked: dict[str, Any]) -> QuerySet[Video]:
    scope = Scope([case])
    videos = scope.videos
    if cameras := list(filter(None, asked.get("camera", []))):
        scope.require("camera", "camera", cameras)
        videos = videos.filter(camera__in=spellings(videos, cameras))
    if "video" in asked:
        scope.require("video", "pk", [asked["video"]])
        videos = videos.filter(pk=asked["video"])
    return videos


def _description(case: Case, asked: dict[str, Any]) -> VisitDescription:
    plain = ("kind", "direction", "shortest", "longest", "bag")
    return VisitDescription(
        dates=read_dates(asked, case.zone),
        colours={part: asked[part] for part in PARTS if part in asked},
        **{name: asked[name] for name in plain if name in asked},
    )


class TypedLineSerializer(serializers.Serializer):
    line = serializers.CharField(max_length=LINE_LENGTH, help_text="red top, after 14:00")


class LineReadingSerializer(serializers.Serializer):
    filters = serializers.DictField(child=serializers.CharField(), help_text="For its `visits/`.")
    unused = serializers.ListField(child=serializers.CharField(), help_text="Words and phrases.")


class VisitFiltersView(APIView):
    @extend_schema(parameters=[TypedLineSerializer], responses=LineReadingSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The filters that a line of words asks for."""
        case = get_object_or_404(cases_of(request.user), pk=pk)
        line = validated(TypedLineSerializer, request.query_params)["line"]
        cameras = case.videos.exclude(camera="").order_by().values_list("camera", flat=True)
        latest = case.videos.aggregate(time=Max("recorded"))["time"]
        days = (timezone.localdate(moment, case.zone) for moment in (latest, None))
        return Response(LineReadingSerializer(read_line(line, cameras.distinct(), *days)).data)
