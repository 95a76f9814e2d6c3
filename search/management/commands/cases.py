"""`cases`: list the cases, give one a member, put it on hold or close it."""

from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from indexing.cases.holds import DeletionRefused, set_hold
from indexing.cases.services import add_member, case_named, member_names
from indexing.models import Case
from search.retention.closing import close_case
from search.retention.consequences import of_case


class Command(BaseCommand):
    help = "List every case with its id, time zone and members, or change one."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", metavar="CASE", help="a name, or #ID")
        parser.add_argument("--add-member", metavar="USER")
        state = parser.add_mutually_exclusive_group()
        state.add_argument("--hold", action="store_true", help="refuse all deletion in it")
        state.add_argument("--release", action="store_true", help="lift the hold")
        state.add_argument(
            "--close", action="store_true", help="erase all but its audit log. Give it as #ID."
        )

    def handle(self, *args: Any, name: str | None, **options: Any) -> None:
        try:
            case = case_named(name) if name else None
        except ValueError as error:
            raise CommandError(str(error)) from error
        if name and not case:
            raise CommandError(f"There is no case called “{name}”.")
        if username := options["add_member"]:
            if not case:
                raise CommandError("Name the case to add the member to.")
            if not (member := User.objects.filter(username=username).first()):
                raise CommandError(f"There is no user called “{username}”.")
            add_member(None, case, member)
        if options["hold"] or options["release"] or options["close"]:
            if not case:
                raise CommandError("Name the case.")
            if options["close"]:
                _close(case, name)
            else:
                set_hold(None, case, options["hold"])
        for each in [case] if case else Case.objects.prefetch_related("members"):
            state = "\tclosed" if each.closed else "\ton hold" if each.on_hold else ""
            self.stdout.write(f"#{each.pk}\t{each}\t{each.time_zone}\t{member_names(each)}{state}")


def _close(case: Case, name: str | None) -> None:
    if name != f"#{case.pk}":
        told = of_case(AnonymousUser(), case)
        lost = "; ".join(told.goes) or "nothing"
        advice = f"Closing “{case}” erases {lost}. To go ahead, give its id: '#{case.pk}'."
        raise CommandError(told.refusal or advice)
    try:
        close_case(None, case)
    except DeletionRefused as refusal:
        raise CommandError(str(refusal)) from refusal
