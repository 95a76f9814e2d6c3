import unicodedata
from typing import Any

from django.db import migrations
from django.db.models import Count


def merge_spellings(apps: Any, _editor: Any) -> None:
    """Under the commonest. Cameras whose clocks were corrected differently may really be two."""
    for case in apps.get_model("indexing", "Case").objects.all():
        counts = case.videos.values_list("camera").annotate(count=Count("pk"))
        chosen: dict[tuple[str, float], str] = {}
        for camera, _count in list(counts.order_by("-count", "camera")):
            key = " ".join(unicodedata.normalize("NFKC", camera).casefold().split())
            spelling = chosen.setdefault((key, case.camera_corrections.get(camera, 0)), camera)
            if spelling != camera:
                case.videos.filter(camera=camera).update(camera=spelling)
                case.camera_corrections.pop(camera, None)
                case.save(update_fields=["camera_corrections"])


class Migration(migrations.Migration):
    dependencies = [("indexing", "0008_folders_and_typed_times")]
    operations = [migrations.RunPython(merge_spellings, migrations.RunPython.noop)]
