"""The audit log's table, which can only be added to."""

from datetime import datetime, tzinfo
from typing import Any, NoReturn

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.dateparse import parse_datetime

_TIMES = ("recorded", "shown", "actual", "expires")  # the details that hold any


def _refuse(*_arguments: Any, **_options: Any) -> NoReturn:
    raise TypeError("The audit log can only be added to.")


def _in_zone(value: Any, zone: tzinfo) -> Any:
    if isinstance(value, list):
        return [_in_zone(each, zone) for each in value]
    moment = parse_datetime(value) if isinstance(value, str) else value
    if isinstance(moment, datetime) and moment.tzinfo:
        return DjangoJSONEncoder().default(moment.astimezone(zone))
    return value


class AppendOnly(models.QuerySet["AuditEntry"]):
    update = delete = _refuse


class AuditEntry(models.Model):
    """Who did what, and when. It names people and footage in text, and so outlives them."""

    time = models.DateTimeField(default=timezone.now, db_index=True)
    username = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=16)
    case = models.ForeignKey(
        "indexing.Case", models.PROTECT, null=True, related_name="log", help_text="None: accounts."
    )
    subject = models.TextField()
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    objects = AppendOnly.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["case", "action", "time"], name="recent_actions")]
        default_permissions = ["view"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            _refuse()
        options["force_insert"] = True
        self.details = self.local_details
        super().save(**options)

    delete = _refuse

    @property
    def zone(self) -> tzinfo:
        return self.case.zone if self.case else timezone.get_default_timezone()

    @property
    def local_details(self) -> dict[str, Any]:
        """With every time in the case's zone, which may have changed since the entry was made."""
        return {
            name: _in_zone(value, self.zone) if name in _TIMES else value
            for name, value in self.details.items()
        }
