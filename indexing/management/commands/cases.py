"""`cases`: list the cases, or give one a member, as when its last has left."""

from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from indexing.cases.services import add_member, case_named, member_names
from indexing.models import Case


class Command(BaseCommand):
    help = "List every case with its id, time zone and members, or add a member to one."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", metavar="CASE", help="a name, or #ID")
        parser.add_argument("--add-member", metavar="USER")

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
        for each in [case] if case else Case.objects.prefetch_related("members"):
            self.stdout.write(f"#{each.pk}\t{each}\t{each.time_zone}\t{member_names(each)}")
