"""Notes on videos that were already surveyed what their frame tables say was assumed."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
from django.conf import settings
from django.db import migrations


def note_assumptions(apps: Any, _schema_editor: Any) -> None:
    for video in apps.get_model("indexing", "Video").objects.exclude(survey_sha256=""):
        warned = " ".join(video.warnings)
        video.assumed_frame_rate = 25 if "does not give its frame rate" in warned else None
        video.assumed_square_pixels = video.doubtful_shape = "does not give its shape" in warned
        table = settings.DATA_DIR / "index" / video.storage_key.hex / "frames.npz"
        # A damaged table must not stop the upgrade. Indexing again puts both right.
        with suppress(Exception), table.open("rb") as file, np.load(file) as stored:
            facts = json.loads(stored["facts"].item())
            video.assumed_square_pixels = facts["assumed_square_pixels"]
        video.save(update_fields=["assumed_frame_rate", "assumed_square_pixels", "doubtful_shape"])


class Migration(migrations.Migration):
    dependencies = [("indexing", "0002_cancelling_and_assumptions")]
    operations = [migrations.RunPython(note_assumptions, migrations.RunPython.noop)]
