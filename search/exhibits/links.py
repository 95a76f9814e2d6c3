"""Links for people with no account: making, revoking and opening them."""

import logging
from collections.abc import Collection, Iterable
from datetime import timedelta
from functools import partial

from django.contrib.auth.models import AnonymousUser, User
from django.db import DatabaseError, transaction
from django.utils import timezone
from rest_framework.exceptions import NotFound

from indexing.jobs.disk_space import is_for_lack_of_space
from indexing.jobs.reserve import using_reserve
from indexing.models import Case
from search.access import searches_of, subjects_of
from search.exhibits import link_contents
from search.models import SearchJob, Share, Subject
from search.models.shares import make_seal, new_token, seal_path, seals_folder

logger = logging.getLogger(__name__)

MAKER_LEFT = "its maker is no longer a member"
SEAL_BROKEN = "it was restored from a copy, or revoked on a full disk"


@transaction.atomic
def make_share(
    user: User | AnonymousUser,
    origin: SearchJob | Subject,
    days: int,
    hits: Collection[int] | None = None,
    redact: bool = True,
) -> Share:
    """Raises as `link_contents.choose` does."""
    chosen, token = link_contents.choose(origin, hits, redact), new_token()
    share = origin.shares.create(
        created_by_id=user.pk,
        expires=timezone.now() + timedelta(days),
        chosen=chosen,
        redacted=redact,
        token=token,
        seal=make_seal(token),
    )
    contents = {"sightings": len(chosen), "redacted": redact}
    origin.log(user, "shared", link=share.pk, expires=share.expires, **contents)
    link_contents.prepare_soon(share)
    return share


def revoke_share(user: User | AnonymousUser, share: Share) -> None:
    try:
        _revoke(user, share)
    except DatabaseError as error:
        if not is_for_lack_of_space(error):
            raise
        seal_path(share.token).unlink(missing_ok=True)  # `tidy_links` logs it once there is room
        logger.warning("The disk is full. %s revoked %s.", user.get_username(), share)


@using_reserve
@transaction.atomic
def _revoke(user: User | AnonymousUser | None, share: Share, **why: str) -> None:
    if Share.objects.filter(pk=share.pk, revoked=None).update(revoked=timezone.now()):
        share.origin.log(user, "revoked", link=share.pk, **why)
    transaction.on_commit(partial(seal_path(share.token).unlink, missing_ok=True))


def revoke_all(user: User | AnonymousUser | None, shares: Iterable[Share], because: str) -> None:
    for share in shares:
        _revoke(user, share, because=because)


def end_links_of(user: User | None, case: Case, member: User, **_signal: object) -> None:
    """For good, so that they do not come back if the member does."""
    revoke_all(user, Share.objects.current().of_case(case).filter(created_by=member), MAKER_LEFT)


def why_ended(share: Share) -> str:
    """Of a link that has neither expired nor been revoked. Blank if it works."""
    if not share.is_sealed:
        return SEAL_BROKEN
    maker = share.created_by or AnonymousUser()
    own = searches_of(maker) if share.search_id else subjects_of(maker)
    return "" if own.filter(pk=share.origin.pk).exists() else MAKER_LEFT


def open_share(token: str) -> Share:
    """Every request through a link comes here, for pictures too."""
    shares = Share.objects.current().select_related("search", "subject__case", "created_by")
    share = shares.prefetch_related("search__cases").filter(token=token).first()
    if not share or why_ended(share):
        raise NotFound("This link has expired, has been revoked, or never existed.")
    share.origin.log(None, "viewed", link=share.pk)
    return share


@transaction.atomic
def tidy_links() -> None:
    """Log the end of links that nobody revoked, and remove the seals of all that have ended."""
    for share in Share.objects.current():
        if because := why_ended(share):
            _revoke(None, share, because=because)
    kept = {seal_path(token) for token in Share.objects.current().values_list("token", flat=True)}
    for path in set(seals_folder().glob("*")) - kept:
        path.unlink(missing_ok=True)
