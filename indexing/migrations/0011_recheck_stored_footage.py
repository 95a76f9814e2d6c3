from typing import Any

from django.db import migrations


def recheck_stored_footage(apps: Any, schema_editor: Any) -> None:
    Video, RecheckJob = (apps.get_model("indexing", name) for name in ("Video", "RecheckJob"))
    database = schema_editor.connection.alias
    ids = Video.objects.using(database).order_by("-pk").values_list("pk", flat=True)
    RecheckJob.objects.using(database).bulk_create(RecheckJob(video_id=pk) for pk in list(ids))


class Migration(migrations.Migration):
    dependencies = [("indexing", "0010_parts_of_files")]

    operations = [migrations.RunPython(recheck_stored_footage, migrations.RunPython.noop)]
