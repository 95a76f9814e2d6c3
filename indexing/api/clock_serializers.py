"""The shape in which the API gives what was read from the clock in the picture."""

from typing import Any

from django.conf import settings
from rest_framework import serializers

from indexing.api.fields import link
from indexing.models import ClockJob, TimeSource

DATE_ORDERS = ["dmy", "mdy", "ymd"]


class ShownTimeSerializer(serializers.Serializer):
    date_order = serializers.ChoiceField(DATE_ORDERS)
    time = serializers.CharField()


class ClockFindingSerializer(serializers.Serializer):
    frame = serializers.IntegerField()
    crop = serializers.URLField()
    shown = serializers.CharField(allow_null=True, help_text="Null while the date is ambiguous.")
    choices = ShownTimeSerializer(many=True, help_text="Each way to read it, if there are several.")
    stated = serializers.CharField(allow_null=True, help_text="The file's time for that frame.")
    matches = serializers.BooleanField(default=False, help_text="The two are alike at the start.")
    time_source = serializers.ChoiceField(TimeSource.choices, allow_blank=True)


class PictureClockSerializer(serializers.Serializer):
    pending = serializers.SerializerMethodField()
    error = serializers.CharField()
    comparison = serializers.ChoiceField(
        ClockJob.Verdict.choices, source="verdict", allow_blank=True
    )
    keeps_times = serializers.BooleanField()
    finding = ClockFindingSerializer(allow_null=True, source="described")

    def get_pending(self, job: ClockJob) -> bool:
        return settings.READ_CLOCKS and job.finished is None

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.described = (
            self._described(instance, instance.finding) if instance.finding else None
        )
        return super().to_representation(instance)

    def _described(self, job: ClockJob, finding: dict[str, Any]) -> dict[str, Any]:
        times = finding["times"]
        choices = [{"date_order": order, "time": time} for order, time in times.items()]
        return finding | {
            "crop": f"{link(self, 'api:video-clock', job.video_id)}?frame={finding['frame']}",
            "shown": times.get(finding["order"]),
            "choices": choices if len(set(times.values())) > 1 else [],
        }
