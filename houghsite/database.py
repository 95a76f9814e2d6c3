"""Keeps the schema current, so that no command needs a migration step before it."""

import pkgutil
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from indexing.storage import locked


def migrate_if_needed() -> None:
    if _has_unapplied_migrations():
        with locked("migrations"):
            call_command("migrate", verbosity=0, interactive=False)


def _has_unapplied_migrations() -> bool:
    # Comparing names costs one query. Django's own planner would import every migration.
    on_disk = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }
    return not on_disk <= MigrationRecorder(connection).applied_migrations().keys()
