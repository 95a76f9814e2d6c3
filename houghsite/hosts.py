"""Keeps SQLite to one host. Its locks and shared memory do not cross a network file system."""

import socket
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from indexing.atomic_write import atomic_write

WORKERS = ("work", "qcluster")


def check_host(command: str) -> None:
    """Before the database is opened. It belongs to the last host to `serve`, or else the first."""
    if settings.DATABASES["default"]["ENGINE"] != "django.db.backends.sqlite3":
        return
    note, here = settings.DATA_DIR / "tmp" / "sqlite-host", socket.gethostname()
    owner = note.read_text() if note.exists() else ""
    if owner == here:
        return
    if command == "serve" or not owner:
        with suppress(OSError), atomic_write(note) as partial:  # a full disk must not stop it
            partial.write_text(here)
    elif command in WORKERS:
        raise ImproperlyConfigured(
            f"The database is SQLite, and belongs to the host {owner}. A second host would damage "
            "it: set DATABASE_URL to the site's PostgreSQL. If the site has moved here, run "
            "`serve` first."
        )
