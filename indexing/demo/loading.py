"""Loads the demo footage."""

import tempfile
from pathlib import Path

from django.conf import settings

from indexing.cases.services import open_case
from indexing.footage.library import Details
from indexing.models import Case

DEMO_CASE_NAME = "Demo"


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
            video, _ = walk.sources[0].add(details)
            if drawn == demo.query.source:
                query = demo.query
                video.suggested_query = {
                    "frame": query.frame,
                    "box": query.box,
                    "person": query.person,
                }
                video.save(update_fields=["suggested_query"])
    marker.touch()
