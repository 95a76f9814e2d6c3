"""Waiting messages name functions that have moved. The supervisor sends new ones for their jobs."""

from typing import Any

from django.db import migrations


def drop_messages(apps: Any, _editor: Any) -> None:
    apps.get_model("django_q", "OrmQ").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("indexing", "0004_pauses"), ("django_q", "0007_ormq")]

    operations = [migrations.RunPython(drop_messages, migrations.RunPython.noop)]
