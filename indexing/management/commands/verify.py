"""`verify`: check originals and indexes against their hashes."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from indexing.footage.integrity import VISITS, faults_of
from indexing.footage.library import reindex
from indexing.footage.visits import start_visits
from indexing.jobs.foreground import Stopped
from indexing.models import Video
from indexing.networks import store
from indexing.pipeline.foreground import index_videos, index_visits


class Command(BaseCommand):
    help = "Check every original and index against its hash, and name what is damaged or missing."
    requires_system_checks = []
    _called_from_command_line: bool

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--rebuild", action="store_true", help="make faulty indexes again from sound originals"
        )

    def handle(self, *args: Any, rebuild: bool, **options: Any) -> None:
        videos = list(Video.objects.select_related("case").order_by("pk"))
        count = 0
        found = faults_of(tqdm(videos, "Checking", unit="source", disable=None, leave=False))
        for video, faults in found.items():
            source = f"{video.case}: {video}"
            if rebuild and all(fault.remedy for fault in faults):
                self._rebuild(video, {str(fault.remedy) for fault in faults})
                video.refresh_from_db()
                if not (faults := faults_of([video])[video]):
                    self.stdout.write(f"{source}: its index was rebuilt")
            for fault in faults:
                if fault.remedy and fault.state == "damaged":
                    fault.path.touch()  # a failing disk left no mark, so searches still trust it
                self.stdout.write(f"{source}: {fault.what} is {fault.state}: {fault.path}")
            count += len(faults)
        if count:
            raise CommandError(
                f"{count} file(s) are damaged or missing. Restore originals from a backup, or add "
                "them again. Then `verify --rebuild` mends the indexes."
            )
        self.stdout.write(f"The files of all {len(videos)} source(s) are sound.")

    def _rebuild(self, video: Video, remedies: set[str]) -> None:
        for profile in sorted(remedies - {VISITS}):
            reindex(None, video, profile)
        if VISITS in remedies:
            start_visits(video)
        try:
            index_videos([video.pk], fork=self._called_from_command_line)
            if VISITS in remedies:
                if missing := store.missing():
                    self.stderr.write(f"{video}: its visits wait to be rebuilt. {missing}")
                index_visits([video.pk], fork=self._called_from_command_line)
        except Stopped as error:
            raise CommandError(str(error)) from error
