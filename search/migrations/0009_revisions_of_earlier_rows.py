"""Corrections used to rewrite what was stored, so every row is of its video's present revision."""

from typing import Any

from django.db import migrations


def stamp(apps: Any, _editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("search", name).objects

    corrected = apps.get_model("indexing", "Video").objects.filter(revision__gt=0)
    revisions = dict(corrected.values_list("pk", "revision"))
    for video, revision in revisions.items():
        for name in ("Judgement", "Sighting", "SearchJob", "Track", "CoveredSource"):
            rows(name).filter(video=video).update(revision=revision)
        rows("GivenDetections").filter(track__video=video).update(revision=revision)
        _keep_marks(apps, rows("CoveredSource").filter(video=video), video, revision)
    for search in rows("SearchJob").exclude(stored_examples=[]).only("stored_examples"):
        for example in search.stored_examples:
            example["revision"] = revisions.get(example["video"], 0)
        search.save(update_fields=["stored_examples"])


def _keep_marks(apps: Any, sources: Any, video: int, number: int) -> None:
    """Coverage that was marked as corrected since is put before a revision that converts nothing.

    An earlier search has all the marks that a later one has, so there are at most two kinds.
    """
    marks = set(sources.values_list("rate_corrected", "shape_corrected")) - {(False, False)}
    for retimed, reshaped in sorted(marks, key=sum):
        apps.get_model("indexing", "Revision").objects.create(
            video_id=video, number=number, is_retimed=retimed, is_reshaped=reshaped
        )
        number -= 1
        sources.filter(rate_corrected=retimed, shape_corrected=reshaped).update(revision=number)


class Migration(migrations.Migration):
    dependencies = [("search", "0008_revisions"), ("indexing", "0006_revisions")]

    operations = [migrations.RunPython(stamp, migrations.RunPython.noop)]
