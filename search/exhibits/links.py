"""Links for people with no account: making, revoking and opening them."""

from datetime import timedelta

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.utils import timezone
from rest_framework.exceptions import NotFound

from search.models import SearchJob, Share


@transaction.atomic
def make_share(user: User | AnonymousUser, search: SearchJob, days: int) -> Share:
    share = search.shares.create(created_by_id=user.pk, expires=timezone.now() + timedelta(days))
    search.log(user, "shared", link=share.pk, expires=share.expires)
    return share


@transaction.atomic
def revoke_share(user: User | AnonymousUser, share: Share) -> None:
    if Share.objects.filter(pk=share.pk, revoked=None).update(revoked=timezone.now()):
        share.search.log(user, "revoked", link=share.pk)


def open_share(token: str) -> Share:
    """Every request through a link comes here, for pictures too."""
    live = Share.objects.filter(revoked=None, expires__gt=timezone.now())
    share = live.select_related("search").prefetch_related("search__cases").filter(token=token)
    if not (found := share.first()):
        raise NotFound("This link has expired, has been revoked, or never existed.")
    found.search.log(None, "viewed", link=found.pk)
    return found
