"""The REST API for making, changing and watching subjects."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from indexing.api.fields import ChosenCaseSerializer, validated
from search.access import searches_of, subjects_of
from search.api.deletion import Deleting
from search.api.refusals import refusing
from search.api.shares import Sharing
from search.api.subjects.requests import (
    MergeSerializer,
    NewSubjectSerializer,
    SplitSerializer,
    SubjectChangeSerializer,
    SubjectListingSerializer,
    ViewRequestSerializer,
    take_query,
)
from search.api.subjects.serializers import (
    InboxCountSerializer,
    SourceCheckSerializer,
    SubjectSerializer,
    SubjectSummarySerializer,
)
from search.api.subjects.sightings import SubjectSightings
from search.models import Subject
from search.retention import consequences
from search.retention.deletion import delete_subject
from search.subjects import services
from search.subjects.checks import checks_of
from search.subjects.regrouping import merge_subjects, split_subject
from search.subjects.unjudged import counts_of, tally
from search.subjects.watching import check_now


class SubjectViewSet(SubjectSightings, Sharing, Deleting):
    """The subjects of your cases."""

    queryset = Subject.objects.none()  # type: ignore[assignment]
    serializer_class = SubjectSerializer
    delete_object = staticmethod(delete_subject)
    consequences_of = staticmethod(consequences.of_subject)
    lookup_value_regex = "[0-9a-f-]{36}"

    def get_queryset(self) -> QuerySet[Subject]:
        subjects = subjects_of(self.request.user)
        return subjects.select_related("created_by").prefetch_related("views__search")

    @extend_schema(
        parameters=[SubjectListingSerializer], responses=SubjectSummarySerializer(many=True)
    )
    def list(self, request: Request) -> Response:
        context, subjects = self.get_serializer_context(), self.get_queryset()
        asked = validated(SubjectListingSerializer, request.query_params, context)
        if case := asked.get("case"):
            subjects = subjects.filter(case=case)
        if "search" in asked:
            search = get_object_or_404(searches_of(request.user), pk=asked["search"])
            subjects = subjects.filter(views__query_key=search.query_key, case__searches=search)
        page = self.paginate_queryset(subjects) or []
        context["counts"] = counts_of(page)
        rows = SubjectSummarySerializer(page, many=True, context=context)
        return self.get_paginated_response(rows.data)

    @extend_schema(request=NewSubjectSerializer, responses={201: SubjectSerializer})
    def create(self, request: Request) -> Response:
        """Make one, with a first view. It is searched for in its case, and watched."""
        asked = validated(NewSubjectSerializer, request.data, self.get_serializer_context())
        with refusing():
            subject = services.create_subject(request.user, take_query(asked), **asked)
        return self._answer(subject, status.HTTP_201_CREATED)

    def retrieve(self, request: Request, pk: str) -> Response:
        return self._answer(self._viewed())

    @extend_schema(request=SubjectChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        subject = self.get_object()
        asked = SubjectChangeSerializer(data=request.data, partial=True)
        asked.is_valid(raise_exception=True)
        services.edit_subject(request.user, subject, **asked.validated_data)
        return self._answer(subject)

    @extend_schema(request=ViewRequestSerializer, responses={201: SubjectSerializer})
    @action(detail=True, methods=["post"])
    def views(self, request: Request, pk: str) -> Response:
        """Add something else to know it by."""
        subject, asked = self.get_object(), validated(ViewRequestSerializer, request.data)
        with refusing():
            services.add_view(request.user, subject, take_query(asked))
        return self._answer(subject, status.HTTP_201_CREATED)

    @extend_schema(responses=SubjectSerializer)
    @action(detail=True, methods=["delete"], url_path=r"views/(?P<view>\d+)")
    def view(self, request: Request, pk: str, view: str) -> Response:
        """Stop searching with a view. What was confirmed with it stays."""
        subject = self.get_object()
        found = get_object_or_404(subject.views.filter(is_removed=False), pk=view)
        with refusing():
            services.remove_view(request.user, subject, found)
        return self._answer(subject)

    @extend_schema(request=MergeSerializer)
    @action(detail=True, methods=["post"])
    def merge(self, request: Request, pk: str) -> Response:
        """Take over another subject's views and sightings."""
        subject, asked = self.get_object(), validated(MergeSerializer, request.data)
        other = get_object_or_404(self.get_queryset(), pk=asked["subject"])
        with refusing():
            merge_subjects(request.user, subject, other)
        return self._answer(subject)

    @extend_schema(request=SplitSerializer, responses={201: SubjectSerializer})
    @action(detail=True, methods=["post"])
    def split(self, request: Request, pk: str) -> Response:
        """Move some views and sightings to a new subject, which is the answer."""
        subject, asked = self.get_object(), validated(SplitSerializer, request.data)
        with refusing():
            new = split_subject(request.user, subject, **asked)
        return self._answer(new, status.HTTP_201_CREATED)

    @extend_schema(responses=SourceCheckSerializer(many=True))
    @action(detail=True)
    def sources(self, request: Request, pk: str) -> Response:
        """Whether it has been checked against each source of its case. Gaps come first."""
        checks: Any = checks_of(self.get_object())
        page = self.paginate_queryset(checks) or []
        return self.get_paginated_response(SourceCheckSerializer(page, many=True).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def check(self, request: Request, pk: str) -> Response:
        """Search now what it has not been checked against, watched or not, into its inbox."""
        subject = self.get_object()
        with refusing():
            check_now(request.user, subject)
        return self._answer(subject)

    def _answer(self, subject: Subject, code: int = status.HTTP_200_OK) -> Response:
        subject = self.get_queryset().get(pk=subject.pk)
        context = self.get_serializer_context() | {"counts": counts_of([subject])}
        return Response(SubjectSerializer(subject, context=context).data, code)


class InboxView(APIView):
    @extend_schema(parameters=[ChosenCaseSerializer], responses=InboxCountSerializer)
    def get(self, request: Request) -> Response:
        """How many hits wait in the inboxes of a case's subjects, or of all of yours."""
        subjects = subjects_of(request.user).prefetch_related("views")
        asked = validated(ChosenCaseSerializer, request.query_params, {"request": request})
        if case := asked.get("case"):
            subjects = subjects.filter(case=case)
        counts = [each.inbox for each in counts_of(list(subjects)).values()]
        names = tally([])
        return Response({name: sum(each[name] for each in counts) for name in names})
