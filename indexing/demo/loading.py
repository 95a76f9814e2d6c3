"""Loads the demo footage."""

import json
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from indexing.atomic_write import atomic_write
from indexing.cases.services import open_case
from indexing.footage.library import Details
from indexing.models import Case

if TYPE_CHECKING:
    from indexing.demo.scenes import TrueBox

DEMO_CASE_NAME = "Demo"


def passes_path() -> Path:
    """Says where the fox is in the first video, until a subject has been made of it."""
    return settings.DATA_DIR / "demo-subject.json"


def load_demo_once() -> None:
    """Queue the demo, unless this data folder has had it before: deleted, it stays deleted."""
    marker = settings.DATA_DIR / "demo-loaded"
    if marker.exists():
        return
    from indexing.demo.footage import draw_demo
    from indexing.footage.folders import Walk

    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR / "tmp") as folder:
        demo = draw_demo(Path(folder))
        unfinished = Case.objects.filter(name=DEMO_CASE_NAME, from_shell=True).first()
        case = unfinished or open_case(None, DEMO_CASE_NAME)
        for drawn in demo.sources:
            walk = Walk()
            walk.add(drawn.path)
            recorded = drawn.recorded.replace(tzinfo=case.zone)
            details = Details(case=case, camera=drawn.camera, recorded=recorded)
            video, _ = replace(walk.sources[0], folder="").add(details)
            if drawn == demo.query.source:
                query = demo.query
                video.suggested_query = {
                    "frame": query.frame,
                    "box": query.box,
                    "person": query.person,
                }
                video.save(update_fields=["suggested_query"])
                known = {"video": str(video.storage_key), "passes": _passes(drawn.truth)}
                with atomic_write(passes_path()) as partial:
                    partial.write_text(json.dumps(known))
    marker.touch()


def _passes(truth: Iterable["TrueBox"]) -> list[list[list[float]]]:
    """Each time that the fox is in view, as rows of a frame, a time and a box."""
    fox = enumerate(each for each in truth if each.emblem == "fox")
    runs = groupby(fox, lambda pair: pair[1].frame - pair[0])
    return [
        [[each.frame, each.time, *(round(side, 1) for side in each.box)] for _, each in run]
        for _, run in runs
    ]
