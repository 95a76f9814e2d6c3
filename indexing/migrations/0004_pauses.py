"""Notes each video's pauses and slowest frame rate, from the frame table that it already has."""

from contextlib import suppress
from typing import Any

import numpy as np
from django.conf import settings
from django.db import migrations, models

from indexing.media.pauses import find_pacing


def note_pauses(apps: Any, _schema_editor: Any) -> None:
    for video in apps.get_model("indexing", "Video").objects.exclude(survey_sha256=""):
        table = settings.DATA_DIR / "index" / video.storage_key.hex / "frames.npz"
        # A damaged table must not stop the upgrade. Indexing again makes a new one.
        with suppress(Exception), table.open("rb") as file, np.load(file) as stored:
            pacing = find_pacing(stored["times"], video.duration, video.missing)
            video.pauses, video.slowest_interval = pacing
        video.save(update_fields=["pauses", "slowest_interval"])


class Migration(migrations.Migration):
    dependencies = [("indexing", "0003_assumptions_of_earlier_videos")]
    operations = [
        migrations.AddField(
            model_name="video",
            name="pauses",
            field=models.JSONField(
                default=list, help_text="[start, end] seconds that were not recorded."
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="slowest_interval",
            field=models.FloatField(
                help_text="Seconds between frames, at its slowest steady rate.", null=True
            ),
        ),
        migrations.RunPython(note_pauses, migrations.RunPython.noop),
    ]
