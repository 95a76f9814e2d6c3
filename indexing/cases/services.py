"""Making and changing cases, and choosing one for footage that names none."""

from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal

from indexing.cases import audit
from indexing.cases.access import cases_of
from indexing.jobs.reserve import using_reserve
from indexing.models import CASE_NAME_LENGTH, Case, ClockJob, Still, TimeSource
from indexing.storage import printable

SHELL_CASE_NAME = "Ingested footage"
OWN_CASE_PREFIX = "Footage of "  # and then the user's name

# Sent with `user`, `case` and `member`, when a member is removed or their account made inactive.
membership_ended = Signal()


class LastMember(ValueError):
    pass


@transaction.atomic
def open_case(user: User | None, name: str, time_zone: str = "", is_default: bool = False) -> Case:
    """A new case of this user's or, if it is opened at the shell, of every superuser's."""
    case = Case.objects.create(
        name=name,
        time_zone=time_zone or settings.TIME_ZONE,
        opened_by=user,
        from_shell=user is None,
        is_default=is_default,
    )
    members = [user] if user else list(User.objects.filter(is_superuser=True))
    case.members.set(members)
    names = [member.username for member in members]
    audit.record(user, "opened", case, name, time_zone=case.time_zone, members=names)
    return case


def _find_default_case(user: User | None) -> Case | None:
    own = cases_of(user).filter(opened_by=user) if user else Case.objects.filter(from_shell=True)
    return own.filter(is_default=True, closed=None).first()


@transaction.atomic
def default_case(user: User | None, time_zone: str = "") -> Case:
    """Where footage goes that names no case. It is opened when first needed."""
    name = OWN_CASE_PREFIX + user.username if user else SHELL_CASE_NAME
    return _find_default_case(user) or open_case(user, name, time_zone, is_default=True)


def zone_of_arrivals(user: User, case: Case | None) -> ZoneInfo:
    """The zone of the case that this user's footage would go to, without opening one."""
    return (case or _find_default_case(user) or Case(time_zone=settings.TIME_ZONE)).zone


def check_case_name(name: str) -> str:
    if not 0 < len(name := printable(name).strip()) <= CASE_NAME_LENGTH:
        raise ValueError(f"A case's name has from 1 to {CASE_NAME_LENGTH} characters.")
    return name


def case_named(name: str) -> Case | None:
    """For commands, which see every case. Names can repeat, so "#7" means the case with that id."""
    name = check_case_name(name)
    if _is_id(name):
        if case := Case.objects.filter(pk=int(name[1:])).first():
            return case
        raise ValueError(f"There is no case {name}.")
    namesakes = Case.objects.filter(name=name)
    found = list(namesakes.filter(closed=None) or namesakes)
    if len(found) > 1:
        choices = ", ".join(f"'#{case.pk}' ({member_names(case)})" for case in found)
        raise ValueError(f"Several cases are called “{name}”. Give one of these: {choices}.")
    return found[0] if found else None


def case_for_ingest(name: str, time_zone: str = "") -> Case:
    """Opened if new. Anyone can give a case any name, so only the shell's own are found by it."""
    namesakes = Case.objects.filter(name=check_case_name(name), closed=None)
    if len(own := namesakes.filter(from_shell=True)) == 1 and not _is_id(name):
        return own[0]
    case = case_named(name) or open_case(None, name, time_zone)
    if case.closed:
        raise ValueError(f"The case “{case}” has been closed. Give another name.")
    if not (case.from_shell or _is_id(name)):
        raise ValueError(
            f"The case “{case}” was not opened by ingest, and has these members: "
            f"{member_names(case)}. If it is the one you mean, give its id: --case '#{case.pk}'."
        )
    return case


def _is_id(name: str) -> bool:
    return name.startswith("#") and name[1:].isdecimal()


def member_names(case: Case) -> str:
    return ", ".join(sorted(member.username for member in case.members.all())) or "no members"


@transaction.atomic
def change_case(user: User | None, case: Case, name: str = "", time_zone: str = "") -> None:
    if name and name != case.name:
        audit.record(user, "changed", case, case.name, name=name)
        case.name = name
        case.save(update_fields=["name"])
    if time_zone and time_zone != case.time_zone:
        audit.record(user, "corrected", case, case.name, time_zone=[case.time_zone, time_zone])
        move_to_zone(case, time_zone)


@transaction.atomic
def add_member(user: User | None, case: Case, member: User) -> None:
    if not case.members.contains(member):
        case.members.add(member)
        audit.record(user, "admitted", case, member.username)


@using_reserve
@transaction.atomic
def remove_member(user: User | None, case: Case, member: User) -> None:
    if not (case.closed or case.members.filter(is_active=True).exclude(pk=member.pk).exists()):
        raise LastMember("A case needs at least one member. Add another first.")
    case.members.remove(member)
    audit.record(user, "removed", case, member.username)
    membership_ended.send(Case, user=user, case=case, member=member)


@transaction.atomic
def note_activity(user: User | None, case: Case, member: User) -> None:
    """When a member's account has been made active or inactive."""
    audit.record(user, "reactivated" if member.is_active else "deactivated", case, member.username)
    if not member.is_active:
        membership_ended.send(Case, user=user, case=case, member=member)


def move_to_zone(case: Case, time_zone: str) -> None:
    """Times that files gave without a zone keep their clock reading. Others keep their instant."""
    case.time_zone = time_zone
    case.save(update_fields=["time_zone"])
    for video in case.videos.exclude(local_in_file=""):
        is_unedited = video.time_source != TimeSource.USER
        video.place_in(case.zone)
        if is_unedited:
            video.recorded = video.recorded_in_file
        video.save(update_fields=["recorded", "recorded_in_file"])
    for stills in Still.objects.filter(video__case=case).exclude(local_in_file="").in_batches():
        for still in stills:
            still.place_in(case.zone)
        Still.objects.bulk_update(stills, ["recorded_in_file"])
    # In another zone, a clock in the picture may come to agree with its file, or cease to.
    for job in ClockJob.objects.filter(video__case=case).exclude(verdict="").only("pk"):
        job.start_again()
