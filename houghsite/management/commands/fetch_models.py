"""`fetch_models`: install the networks that find and recognise people and vehicles."""

from typing import Any

from django.core.management.base import BaseCommand

from indexing.networks import fetching


class Command(BaseCommand):
    help = "Download and prepare the models that find people and vehicles, unless they are ready."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        fetching.fetch()
