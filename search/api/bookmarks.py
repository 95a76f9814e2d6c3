"""The REST API for bookmarks."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from indexing.api.fields import ChosenCaseSerializer, TimeField, id_field, link, validated
from indexing.cases.access import videos_of
from indexing.footage.frames import NoSuchFrame
from search import bookmarks
from search.access import bookmarks_of
from search.models import NOTE_LENGTH, Bookmark


class BookmarkSerializer(serializers.ModelSerializer):
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    kind = serializers.CharField(source="video.kind")
    camera = serializers.CharField(source="video.camera")
    time = serializers.FloatField(help_text="Seconds from the first frame.")
    recorded = TimeField(required=True, help_text="By the corrected clock.")
    author = serializers.CharField(source="author_name")
    page = serializers.SerializerMethodField()
    can_edit = serializers.SerializerMethodField()
    can_delete = serializers.SerializerMethodField()

    class Meta:
        model = Bookmark
        read_only_fields = ["id", "video", "frame", "note", "created"]
        fields = [
            *read_only_fields,
            *("source", "kind", "camera", "time", "recorded", "author", "page"),
            *("can_edit", "can_delete"),
        ]

    def get_page(self, bookmark: Bookmark) -> str:
        return f"{link(self, 'frontend:video', bookmark.video_id)}?frame={bookmark.frame}"

    def get_can_edit(self, bookmark: Bookmark) -> bool:
        return bookmarks.may_edit(self.context["request"].user, bookmark)

    def get_can_delete(self, bookmark: Bookmark) -> bool:
        return bookmarks.may_delete(self.context["request"].user, bookmark)


class BookmarkFilterSerializer(ChosenCaseSerializer):
    video = id_field(required=False)
    search = serializers.CharField(
        default="", allow_blank=True, max_length=300, help_text="Words of its note or names."
    )


class BookmarkNoteSerializer(serializers.Serializer):
    note = serializers.CharField(allow_blank=True, max_length=NOTE_LENGTH)


class NewBookmarkSerializer(serializers.Serializer):
    video = id_field()
    frame = serializers.IntegerField()
    note = serializers.CharField(default="", allow_blank=True, max_length=NOTE_LENGTH)


class BookmarkViewSet(mixins.RetrieveModelMixin, GenericViewSet):
    """Frames that the members of your cases have marked, with their notes."""

    queryset = Bookmark.objects.none()  # tells the schema the model
    serializer_class = BookmarkSerializer
    lookup_value_regex = r"\d{1,18}"

    def get_queryset(self) -> QuerySet[Bookmark]:
        return bookmarks_of(self.request.user)

    @extend_schema(parameters=[BookmarkFilterSerializer])
    def list(self, request: Request) -> Response:
        """In order of corrected time."""
        wanted = validated(BookmarkFilterSerializer, request.query_params, {"request": request})
        found = bookmarks.mentioning(self.get_queryset(), wanted["search"])
        if case := wanted.get("case"):
            found = found.filter(video__case=case)
        if video := wanted.get("video"):
            found = found.filter(video=get_object_or_404(videos_of(request.user), pk=video))
        page = self.paginate_queryset(cast(Any, bookmarks.by_time(found)))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=NewBookmarkSerializer, responses={201: BookmarkSerializer})
    def create(self, request: Request) -> Response:
        asked = validated(NewBookmarkSerializer, request.data)
        video = get_object_or_404(videos_of(request.user), pk=asked.pop("video"))
        try:
            bookmark = bookmarks.add_bookmark(cast(User, request.user), video, **asked)
        except NoSuchFrame as error:
            raise ValidationError({"frame": [str(error)]}) from error
        return Response(self.get_serializer(bookmark).data, status.HTTP_201_CREATED)

    @extend_schema(request=BookmarkNoteSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change the note of a bookmark of your own."""
        bookmark = self.get_object()
        if not bookmarks.may_edit(request.user, bookmark):
            raise PermissionDenied("Only its author may change a bookmark's note.")
        note = validated(BookmarkNoteSerializer, request.data)["note"]
        bookmarks.change_note(cast(User, request.user), bookmark, note)
        return Response(self.get_serializer(bookmark).data)

    def destroy(self, request: Request, pk: str) -> Response:
        bookmark = self.get_object()
        if not bookmarks.may_delete(request.user, bookmark):
            raise PermissionDenied("Only its author, or an administrator, may delete a bookmark.")
        bookmarks.delete_bookmark(cast(User, request.user), bookmark)
        return Response(status=status.HTTP_204_NO_CONTENT)
