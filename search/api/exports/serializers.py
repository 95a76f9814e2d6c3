"""The shapes in which the API gives exports."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from indexing.api.fields import link
from indexing.api.statuses import JOB_STATUSES, CancelledField
from search.models import Export, ExportItem

REVIEW = "review"
EXPORT_STATUSES = [*(value for value, _label in JOB_STATUSES), REVIEW]


class ExportItemSummarySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")
    video = serializers.IntegerField(source="video_id")
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    camera = serializers.CharField(source="video.camera")
    first_frame = serializers.IntegerField()
    last_frame = serializers.IntegerField()
    edit_count = serializers.IntegerField()


class ExportItemSerializer(ExportItemSummarySerializer):
    plan = serializers.JSONField(allow_null=True, help_text="Whom the software would hide.")
    edits = serializers.JSONField()


class ExportSummarySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    page = serializers.SerializerMethodField()
    reference = serializers.CharField()
    status = serializers.SerializerMethodField()
    cancelled = CancelledField()
    stage = serializers.ChoiceField(Export.Stage.choices)
    progress = serializers.FloatField()
    error = serializers.CharField()
    created = serializers.DateTimeField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    search = serializers.UUIDField(source="search_id", allow_null=True)
    subject = serializers.UUIDField(source="subject_id", allow_null=True)
    film = serializers.BooleanField()
    redact = serializers.BooleanField()
    notes = serializers.BooleanField()
    names = serializers.BooleanField()
    sha256 = serializers.CharField(help_text="Of the zip, once it is written.")
    size = serializers.IntegerField(allow_null=True)
    file = serializers.SerializerMethodField()

    def get_page(self, export: Export) -> str:
        return link(self, "frontend:export", export.pk)

    @extend_schema_field(serializers.ChoiceField(EXPORT_STATUSES))
    def get_status(self, export: Export) -> str:
        if export.status == Export.Status.CANCELLED:
            return Export.Status.FAILED.value
        return REVIEW if export.awaits_review else export.status

    def get_file(self, export: Export) -> str | None:
        return link(self, "api:export-file", export.pk) if export.is_written else None


class ExportSerializer(ExportSummarySerializer):
    items = serializers.SerializerMethodField()

    @extend_schema_field(ExportItemSummarySerializer(many=True))
    def get_items(self, export: Export) -> Any:
        items = ExportItem.objects.filter(export=export).defer("plan", "edits")
        return ExportItemSummarySerializer(items.select_related("video"), many=True).data
