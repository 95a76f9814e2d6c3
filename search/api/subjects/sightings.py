"""The REST API for a subject's sightings: those confirmed, and those still to be judged."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from indexing.api.fields import validated
from search.access import searches_of
from search.api.hit_pictures import HIT, HitPictures
from search.api.hit_serializers import JudgedHitsSerializer, JudgementSerializer, SeenSerializer
from search.api.refusals import refusing
from search.api.search_serializers import SearchSerializer
from search.api.subjects import describing
from search.api.subjects.requests import (
    HandSightingSerializer,
    OfferedSearchesSerializer,
    SubjectSearchSerializer,
    take_query,
)
from search.api.subjects.serializers import (
    ChronologyEntrySerializer,
    ConflictSerializer,
    OfferedHitSerializer,
    SubjectHitSerializer,
)
from search.judgements.reviews import Review, Reviews, judgements_of, on_judged_frames
from search.judgements.services import judge_for_subject
from search.models import Appearance, Judgement, SearchJob, Sighting, Subject
from search.subjects import searching
from search.subjects.chronology import chronology, reviews_of
from search.subjects.conflicts import conflicts_of
from search.subjects.services import add_sighting
from search.subjects.unjudged import unjudged, watched_hits

LATELY = 50  # judgements, which cover the moment between a page's first two calls


class SubjectSightings(HitPictures):
    """Of whichever subject `get_object` gives."""

    @extend_schema(responses=ChronologyEntrySerializer(many=True))
    @action(detail=True)
    def chronology(self, request: Request, pk: str) -> Response:
        """Its confirmed sightings, by corrected time. Undated ones come last."""
        subject = self._viewed()
        entries: Any = chronology(subject)
        page = self.paginate_queryset(entries) or []
        return self.get_paginated_response(describing.describe_chronology(request, subject, page))

    @extend_schema(responses=ConflictSerializer(many=True))
    @action(detail=True)
    def conflicts(self, request: Request, pk: str) -> Response:
        """What has been confirmed, and cannot all be true."""
        conflicts: Any = conflicts_of(self._viewed())
        page = self.paginate_queryset(conflicts) or []
        return self.get_paginated_response(describing.describe_conflicts(request, page))

    @extend_schema(request=HandSightingSerializer, responses={201: SubjectHitSerializer})
    @action(detail=True, methods=["post"])
    def hits(self, request: Request, pk: str) -> Response:
        """Confirm a sighting by hand."""
        subject, asked = self.get_object(), validated(HandSightingSerializer, request.data)
        with refusing():
            shown = add_sighting(request.user, subject, take_query(asked), **asked)
        return Response(self._describe(subject, shown), status.HTTP_201_CREATED)

    @extend_schema(request=JudgementSerializer, responses=SubjectHitSerializer)
    @action(detail=True, methods=["patch"], url_path=HIT)
    def hit(self, request: Request, pk: str, hit: str) -> Response:
        """Give your own verdict, note or both, on a sighting of its chronology or its conflicts."""
        subject = self.get_object()
        shown = _judgement(subject, hit)
        asked = JudgementSerializer(data=request.data, partial=True)
        asked.is_valid(raise_exception=True)
        judge_for_subject(request.user, subject, shown, **asked.validated_data)
        return Response(self._describe(subject, shown))

    @extend_schema(request=SubjectSearchSerializer, responses={201: SearchSerializer(many=True)})
    @action(detail=True, methods=["post"], pagination_class=None)
    def searches(self, request: Request, pk: str) -> Response:
        """Queue searches for its views, taught by the verdicts. `offers` joins their hits."""
        subject, asked = self.get_object(), validated(SubjectSearchSerializer, request.data)
        with refusing():
            if hit := asked.get("after") or asked.get("before"):
                minutes = asked["minutes"] * (1 if "after" in asked else -1)
                shown = _review(subject, _judgement(subject, hit)).judged
                made = searching.search_around(request.user, subject, shown, minutes)
            else:
                made = searching.find_more(request.user, subject)
        answer = SearchSerializer(made, many=True, context=self.get_serializer_context())
        return Response(answer.data, status.HTTP_201_CREATED)

    @extend_schema(
        parameters=[OfferedSearchesSerializer], responses=OfferedHitSerializer(many=True)
    )
    @action(detail=True)
    def offers(self, request: Request, pk: str) -> Response:
        """The hits that nobody has judged, of those of these searches that are done."""
        subject = self._viewed()
        ids = set(validated(OfferedSearchesSerializer, request.query_params)["search"])
        own = searches_of(request.user).filter(pk__in=ids, query_key__in=subject.query_keys)
        if missing := ids - set(own.values_list("pk", flat=True)):
            raise NotFound(f"The subject has no search {min(missing)}.")
        done = own.filter(status=SearchJob.Status.DONE)
        hits = Sighting.objects.filter(search__in=done, video__case=subject.case_id)
        return self._unjudged(subject, hits)

    @extend_schema(responses=OfferedHitSerializer(many=True))
    @action(detail=True)
    def inbox(self, request: Request, pk: str) -> Response:
        """The hits in later footage that nobody has judged, likely ones first."""
        subject = self._viewed()
        return self._unjudged(subject, watched_hits(subject))

    @extend_schema(parameters=[SeenSerializer], responses=JudgedHitsSerializer)
    @action(detail=True, pagination_class=None)
    def judgements(self, request: Request, pk: str) -> Response:
        """Its searches' hits that were judged since `changes`, or lately, for a page to keep up."""
        subject, seen = self.get_object(), validated(SeenSerializer, request.query_params)
        rows, changes = judgements_of(subject).order_by("-pk"), seen.get("changes")
        new = rows.filter(pk__gt=changes) if changes else rows[:LATELY]
        if not (ids := list(new.values_list("pk", flat=True))):
            return Response({"changes": changes or 0, "hits": []})
        searches = searches_of(request.user).filter(query_key__in=subject.query_keys)
        hits = Sighting.objects.filter(search__in=searches).defer("support").select_related("still")
        near = list(on_judged_frames(hits, rows.filter(pk__gte=ids[-1])))
        described = describing.describe_offers(request, near, reviews_of(subject))
        return Response({"changes": ids[0], "hits": [hit for hit in described if hit["changes"]]})

    def _unjudged(self, subject: Subject, hits: QuerySet[Sighting]) -> Response:
        reviews = reviews_of(subject)
        offered: Any = unjudged(reviews, hits)
        page = self.paginate_queryset(offered) or []
        return self.get_paginated_response(describing.describe_offers(self.request, page, reviews))

    def _viewed(self) -> Subject:
        subject = self.get_object()
        subject.log(self.request.user, "viewed")
        return subject

    def _describe(self, subject: Subject, shown: Appearance) -> dict[str, Any]:
        described = describing.describe_reviews(self.request, subject, [_review(subject, shown)])
        return next(iter(described.values()))

    def _hit(self, pk: str) -> Sighting:
        return Sighting(rank=0, **_judgement(self.get_object(), pk).appearance())


def _judgement(subject: Subject, pk: object) -> Judgement:
    return get_object_or_404(judgements_of(subject).select_related("video__case"), pk=pk)


def _review(subject: Subject, shown: Appearance) -> Review:
    return Reviews(judgements_of(subject).filter(video=shown.video_id, frame=shown.frame)).on(shown)
