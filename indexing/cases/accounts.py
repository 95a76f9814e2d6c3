"""What follows from a change to an account, whether the admin, a page or a command made it."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from axes.utils import reset as lift_lockout
from django.contrib.auth.models import Group, User
from django.db.models import Model
from django.db.models.signals import m2m_changed, post_delete, post_save, pre_delete, pre_save
from django.http import HttpRequest, HttpResponse
from rest_framework.authtoken.models import Token, TokenProxy

from indexing.cases import audit, services
from indexing.models import Case

Handler = Callable[[HttpRequest], HttpResponse]

LOGGED_FIELDS = (
    *("username", "first_name", "last_name", "email"),
    *("is_active", "is_staff", "is_superuser"),
)
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


def remember_request(get_response: Handler) -> Handler:
    """Middleware. Django's own views change accounts, and their signals do not say for whom."""

    def middleware(request: HttpRequest) -> HttpResponse:
        token = _request.set(request)
        try:
            return get_response(request)
        finally:
            _request.reset(token)

    return middleware


def _actor() -> User | None:
    user = getattr(_request.get(), "user", None)
    return user if isinstance(user, User) else None


def _record(action: str, row: Model, **details: Any) -> None:
    # A token's own text is its secret key.
    name = f"token of {row.user}" if isinstance(row, Token) else f"{row._meta.model_name} {row}"
    audit.record(_actor(), f"account {action}", None, name, **details)


def _note_changes(instance: Any, **_signal: object) -> None:
    stored = User.objects.filter(pk=instance.pk).first()
    fields = {name: getattr(instance, name) for name in LOGGED_FIELDS}
    instance._changes = audit.changes_to(stored, fields) if stored else {}
    # Signing in may hash the same password anew. Only a new one is held in `_password`.
    is_rehashed = instance._password is None and instance.has_usable_password()
    if stored and stored.password != instance.password and not is_rehashed:
        instance._changes["password"] = "replaced"


def _user_saved(instance: Any, created: bool, **_signal: object) -> None:
    changes = instance._changes
    if created:
        _record("added", instance, is_staff=instance.is_staff, is_superuser=instance.is_superuser)
    elif changes:
        _record("changed", instance, **changes)
    if "password" in changes:
        lift_lockout(username=instance.username)
    # So that it does not matter whether `ingest` is run before or after they are made.
    if instance.is_superuser and (created or "is_superuser" in changes):
        for case in Case.objects.filter(from_shell=True, closed=None):
            services.add_member(_actor(), case, instance)
    if "is_active" in changes:
        for case in Case.objects.filter(members=instance):
            services.note_activity(_actor(), case, instance)


def _user_going(instance: User, **_signal: object) -> None:
    """Raises LastMember."""
    for case in Case.objects.filter(members=instance):
        services.remove_member(_actor(), case, instance)


def _saved(instance: Model, created: bool, **_signal: object) -> None:
    _record("added" if created else "changed", instance)


def _deleted(instance: Model, **_signal: object) -> None:
    _record("deleted", instance)


def _rights_changed(
    instance: Model, action: str, model: Any, pk_set: set[int] | None, **_signal: object
) -> None:
    if action.startswith("post_") and pk_set != set():
        rows = model.objects.filter(pk__in=pk_set or ())
        change = "gained" if action == "post_add" else "lost"
        _record("changed", instance, **{change: "; ".join(map(str, rows)) or "all"})


def connect_signals() -> None:
    pre_save.connect(_note_changes, User)
    post_save.connect(_user_saved, User)
    pre_delete.connect(_user_going, User)
    post_delete.connect(_deleted, User)
    for model in (Group, Token, TokenProxy):
        post_save.connect(_saved, model)
        pre_delete.connect(_deleted, model)
    for relation in (User.groups, User.user_permissions, Group.permissions):
        m2m_changed.connect(_rights_changed, relation.through)
