"""Writes the audit log."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.utils import timezone

from indexing.models import AuditEntry, Case, Video

# One look at a video is hundreds of requests for frames and pieces.
ONE_VIEWING = timedelta(minutes=30)


def record(
    user: User | AnonymousUser | None,
    action: str,
    case: Case | None,
    subject: str,
    *,
    once: bool = False,
    **details: Any,
) -> None:
    """Add an entry. With no user, it was done at the shell or through a shared link.

    With no case, it is about an account. With `once`, as for a viewing, a recent entry serves.
    """
    entry = {
        "username": user.get_username() if user else "",
        "action": action,
        "case": case,
        "subject": subject,
        "details": details,
    }
    recent = AuditEntry.objects.filter(time__gt=timezone.now() - ONE_VIEWING, **entry)
    if not (once or action == "viewed"):
        AuditEntry.objects.create(**entry)
    elif not recent.exists():
        with transaction.atomic():  # a page's first requests all come at once
            if not recent.exists():
                AuditEntry.objects.create(**entry)


def changed_by_members(video: Video) -> set[str]:
    """The fields of a source that anyone but the shell has set, as it was added or since."""
    entries = AuditEntry.objects.filter(
        case=video.case_id, action__in=["added", "changed", "corrected"], details__video=video.pk
    )
    details = entries.exclude(username="").values_list("details", flat=True)
    return {name for each in details for name in each}


def changes_to(row: object, fields: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The old and the new value of each field that would change, as an entry gives them."""
    return {name: [old, new] for name, new in fields.items() if (old := getattr(row, name)) != new}


def record_video(
    user: User | AnonymousUser | None, action: str, video: Video, **details: Any
) -> None:
    """Names the video by its hash too, which still identifies it once it is deleted."""
    record(user, action, video.case, video.name, video=video.pk, sha256=video.sha256, **details)
