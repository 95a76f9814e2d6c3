"""`work`: the workers without the web server, for further hosts."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from houghsite.processes.supervisor import Cluster, Service, say
from indexing.jobs.queues import QUEUES


class Command(BaseCommand):
    help = "Run the workers of these queues, or of all, until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queues", nargs="*", metavar="QUEUE", help=", ".join(QUEUES))

    def handle(self, *args: Any, queues: list[str], **options: Any) -> None:
        known = QUEUES
        if unknown := set(queues) - set(known):
            raise CommandError(f"There is no queue “{min(unknown)}”. There are {', '.join(known)}.")
        wanted = list(dict.fromkeys(queues or known))
        with Service() as supervisor:
            for queue in wanted:
                supervisor.add(Cluster(queue))
            supervisor.run(lambda: say(f"Workers are ready: {', '.join(wanted)}."))
        say("Stopped.")
