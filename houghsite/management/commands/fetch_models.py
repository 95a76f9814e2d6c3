"""`fetch_models`: install the networks that find and recognise people and vehicles."""

import os
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from indexing.networks import fetching, store

ADVICE = (
    "Until the models are installed, people and vehicles are not indexed. Everything else works.\n"
    "Run “houghsite fetch_models” later, or run it on another machine and name a copy of its "
    "folder in HOUGHSITE_MODELS_DIR."
)


class Command(BaseCommand):
    help = (
        "Download the models that find people and vehicles, unless they are ready. "
        "They are kept in HOUGHSITE_MODELS_DIR, or else in this account's cache."
    )
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        private = os.umask(0o022)  # they are public, and the service's account must read them
        try:
            fetching.fetch(self.stdout.write)
        except store.ModelsUnavailable as error:
            raise CommandError(f"{error}\n{ADVICE}") from error
        except OSError as error:
            raise CommandError(
                f"The models cannot be kept in {store.folder()}: {error.strerror}. "
                "Set HOUGHSITE_MODELS_DIR to a folder that you can write to."
            ) from error
        finally:
            os.umask(private)
        self.stdout.write(f"The models are ready in {store.folder()}.")
