"""Lists say how much of a track is unsure, without reading its steps."""

from typing import Any

import numpy as np
from django.db import migrations

from indexing.tracking.views import unsure_stretches

STEP = np.dtype(
    [("frame", "<i4"), ("time", "<f8"), ("box", "<f8", 4), ("confidence", "<f8"), ("", "<f4")]
)


def add_up_doubts(apps: Any, schema_editor: Any) -> None:
    tracks = apps.get_model("search", "Track").objects.using(schema_editor.connection.alias)
    for pk in list(tracks.filter(status="done").values_list("pk", flat=True)):
        track = tracks.get(pk=pk)
        steps = np.frombuffer(track.steps, STEP)
        last = np.inf if track.last_frame is None else track.last_frame
        kept = steps[(steps["frame"] >= (track.first_frame or 0)) & (steps["frame"] <= last)]
        doubts = unsure_stretches(kept["time"], kept["confidence"]) if len(kept) else []
        seconds = round(sum(end - start for start, end in doubts), 3)
        tracks.filter(pk=pk).update(stored_unsure_seconds=seconds)


class Migration(migrations.Migration):
    dependencies = [("search", "0012_additions_to_tracks")]
    operations = [migrations.RunPython(add_up_doubts, migrations.RunPython.noop)]
