"""`copy_database`: moves a site to PostgreSQL.

Django's `dumpdata` would cut times to milliseconds, and `loaddata` would add to the audit log.
"""

import os
import subprocess
import sys
from typing import Any

import environ
from django.apps import apps
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.models import Model

from indexing.batches import ROWS_AT_ONCE, batches

TARGET = "target"
MADE_BY_MIGRATING = {"contenttypes.ContentType", "auth.Permission"}


class Command(BaseCommand):
    help = "Copy every row to an empty PostgreSQL database. Stop the site first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", help="as for DATABASE_URL")

    def handle(self, *args: Any, url: str, **options: Any) -> None:
        if not url.startswith(("postgres://", "postgresql://")):
            raise CommandError("Give an address like postgresql://USER@HOST/DATABASE.")
        migrate = [sys.executable, "-P", "-m", "houghsite", "migrate", "--verbosity", "0"]
        if subprocess.call(migrate, env=os.environ | {"DATABASE_URL": url}):
            raise CommandError("Nothing was copied.")
        address = environ.Env.db_url_config(url, engine="houghsite.postgresql")
        connections.settings[TARGET] = {**connections.settings["default"], "OPTIONS": {}, **address}
        target, models = connections[TARGET], apps.get_models(include_auto_created=True)
        models = [model for model in models if not model._meta.proxy]
        used = [model for model in models if model._meta.label not in MADE_BY_MIGRATING]
        with transaction.atomic(), transaction.atomic(TARGET), target.cursor() as cursor:
            if any(model._base_manager.using(TARGET).exists() for model in used):
                raise CommandError("That database is not empty, so nothing was copied.")
            tables = [model._meta.db_table for model in models]
            for statement in target.ops.sql_flush(no_style(), tables):
                cursor.execute(statement)
            count = sum(map(_copy, models))
            for statement in target.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
        self.stdout.write(f"Copied {count} rows. Now set DATABASE_URL to that address.")


def _copy(model: type[Model]) -> int:
    """As a fixture is loaded, since `bulk_create` would stamp some rows with the present time."""
    rows, count = model._base_manager.order_by().iterator(ROWS_AT_ONCE), 0
    fields = model._meta.concrete_fields
    for batch in batches(rows):
        model._base_manager._insert(batch, fields, using=TARGET, raw=True)  # type: ignore[attr-defined]
        count += len(batch)
    return count
