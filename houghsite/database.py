"""Keeps the schema current, so that no command needs a migration step before it."""

import pkgutil
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from indexing.storage import locked


def migrate_if_needed() -> None:
    # Comparing names costs one query. Django's own planner would import every migration.
    if not _migrations() <= MigrationRecorder(connection).applied_migrations().keys():
        with locked("migrations"):
            if connection.vendor == "sqlite" and not connection.introspection.table_names():
                _create_schema()
            else:
                call_command("migrate", verbosity=0, interactive=False)


def _migrations() -> set[tuple[str, str]]:
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }


def _create_schema() -> None:
    """Straight from the models, in one transaction. On SQLite, the migrations take seconds."""
    applied = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        editor.create_model(applied)
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        applied.objects.bulk_create(
            applied(app=app, name=name) for app, name in sorted(_migrations())
        )
        emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
