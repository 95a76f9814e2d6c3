"""How the API tells of work that is waiting, done, failed or cancelled."""

from collections.abc import Iterable

from rest_framework import serializers, status
from rest_framework.exceptions import APIException

from indexing.jobs.models import Job
from indexing.models import Forest

VIDEO_STATUSES = [pair for pair in Forest.Status.choices if pair[0] != Forest.Status.CANCELLED]
JOB_STATUSES = [pair for pair in Job.Status.choices if pair[0] != Job.Status.CANCELLED]


class NothingToDo(APIException):
    status_code = status.HTTP_409_CONFLICT


class StatusField(serializers.ChoiceField):
    """Gives cancelled work as failed, so that a program that polls for the end sees it."""

    def __init__(self, choices: Iterable[tuple[str, object]], source: str | None = None) -> None:
        super().__init__(list(choices), source=source, read_only=True)

    def to_representation(self, value: str) -> str:
        return Job.Status.FAILED.value if value == Job.Status.CANCELLED else str(value)


class CancelledField(serializers.BooleanField):
    def __init__(self, source: str = "status") -> None:
        super().__init__(source=source, read_only=True, help_text="Why its status is `failed`.")

    def to_representation(self, value: object) -> bool:
        return value == Job.Status.CANCELLED
