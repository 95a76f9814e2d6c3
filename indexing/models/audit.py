"""The audit log's table, which can only be added to."""

from typing import Any, NoReturn

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone


def _refuse(*_arguments: Any, **_options: Any) -> NoReturn:
    raise TypeError("The audit log can only be added to.")


class AppendOnly(models.QuerySet["AuditEntry"]):
    update = delete = _refuse


class AuditEntry(models.Model):
    """Who did what, and when. It names people and footage in text, and so outlives them."""

    time = models.DateTimeField(default=timezone.now, db_index=True)
    username = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=16)
    case = models.ForeignKey("indexing.Case", models.PROTECT, related_name="log")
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
        super().save(**options)

    delete = _refuse
