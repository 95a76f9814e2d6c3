"""The `houghsite` console script, which is also manage.py."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper
from typing import cast

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from indexing.jobs.disk_space import DISK_FULL, is_for_lack_of_space

# These either look after the schema themselves or do not use the database.
UNMIGRATED = {
    *("benchmark", "check", "compile_kernels", "fetch_models", "redact", "track"),
    *("help", "makemigrations", "migrate", "showmigrations"),
}
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's default is 700


def set_up() -> None:
    """Load Django, in a process whose files only their owner can read."""
    os.umask(0o077)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "houghsite.settings")
    # By default, each copy of OpenBLAS keeps every core spinning for a while after it is loaded.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Imports make many objects and no garbage. At exit, the system frees them all at once.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    django.setup()
    gc.freeze()


def main() -> None:
    # A file's name may hold letters that the terminal lacks.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        set_up()
    except (ImproperlyConfigured, ValueError) as error:  # a bad environment variable
        sys.exit(f"houghsite: {error}")
    try:
        _run_command()
    except ImproperlyConfigured as error:
        sys.exit(f"houghsite: {error}")
    except Exception as error:
        if is_for_lack_of_space(error):
            sys.exit(f"houghsite: {DISK_FULL} Make room, and run this again.")
        if isinstance(error, OperationalError):
            sys.exit(f"houghsite: The database cannot be used: {error}")
        raise


def _run_command() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command == "version" or "--version" in sys.argv:  # Django would give its own
        from importlib.metadata import version

        print(version("houghsite"))
        return
    if command not in UNMIGRATED and not {"-h", "--help"} & set(sys.argv):
        from houghsite.database import migrate_if_needed
        from houghsite.hosts import check_host

        check_host(command)
        migrate_if_needed()
    execute_from_command_line()
