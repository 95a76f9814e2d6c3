"""E-mails a case's members about new hits. Mail is not private, so it names and shows nothing."""

from datetime import timedelta

from django.conf import global_settings, settings
from django.core.mail import send_mass_mail
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from indexing.jobs.leases import Lease
from search.models import InboxNotice, Watch
from search.subjects.unjudged import inbox, tally
from search.wording import count

QUIET = timedelta(minutes=10)  # between two messages, and the longest that one waits for more hits


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST) or settings.EMAIL_BACKEND != global_settings.EMAIL_BACKEND


def queue_notices() -> None:
    """One for each case that has hits to tell of, once its watches have ended."""
    if not is_set_up():
        return
    for case in _cases_due():
        with transaction.atomic():
            if case in _cases_due():  # or another host has just done this
                InboxNotice.objects.create(case_id=case).enqueue()


def _cases_due() -> set[int]:
    case, recently = "watching__subject__case", timezone.now() - QUIET
    own = InboxNotice.objects.filter(case=OuterRef(case))
    told = own.filter(status=InboxNotice.Status.DONE, created__gte=OuterRef("finished"))
    is_silent = Q(status=InboxNotice.Status.DONE, hit_count=0)
    too_soon = own.filter(Q(finished=None) | Q(created__gt=recently) & ~is_silent)
    busy = Watch.objects.unfinished().filter(**{case: OuterRef(case)})
    untold = Watch.objects.exclude(watching=None).filter(status=Watch.Status.DONE, found__gt=0)
    untold = untold.filter(~Exists(told), ~Exists(too_soon))
    due = untold.filter(~Exists(busy) | Q(finished__lt=recently))
    return set(due.order_by().values_list(case, flat=True).distinct())


def send_notice(lease: Lease[InboxNotice]) -> None:
    notice, case = lease.job, lease.job.case
    sent = InboxNotice.objects.filter(case=case, status=InboxNotice.Status.DONE)
    new = Watch.objects.filter(watching__subject__case=case, finished__lte=notice.created)
    if since := sent.aggregate(last=Max("created"))["last"]:
        new = new.filter(finished__gt=since)
    searches = set(new.values_list("pk", flat=True))
    hits = [hit for each in case.subjects.all() for hit in inbox(each) if hit.search_id in searches]
    counts = tally(hits)
    if counts["count"]:
        news = f"{count(counts['count'], 'new sighting')} to review"
        link = f"{settings.SITE_ADDRESS}{reverse('frontend:inbox')}?case={case.pk}"
        text = f"{news}, {counts['likely']:,} likely.\n\n{link}\n"
        members = case.members.filter(is_active=True).exclude(email="")
        send_mass_mail([(f"houghsite: {news}", text, None, [each.email]) for each in members])
    with lease.finishing(hit_count=counts["count"]):
        pass
