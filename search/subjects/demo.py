"""The demo's subject: the fox, confirmed on the first camera, with the others in its inbox."""

import json

from django.db import transaction

from indexing.demo.loading import passes_path
from indexing.models import Forest, Video
from search.models import Judgement, SearchJob, Subject, Verdict
from search.searches.queries import draw_on
from search.subjects.services import by_hand, first_view, open_subject

REFERENCE = "DEMO/1"
DESCRIPTION = "A drawn figure who carries a bag with a fox on it. The inbox has further sightings."


def add_demo_subject() -> None:
    """Once, when the footage that it is drawn on has been indexed."""
    try:
        known = json.loads(passes_path().read_text())
    except FileNotFoundError:
        return
    video = Video.objects.filter(storage_key=known["video"]).first()
    if video and not video.forests.filter(status=Forest.Status.READY).exists():
        return
    with transaction.atomic():
        if video and not Subject.objects.filter(case=video.case, reference=REFERENCE).exists():
            _add(video, known["passes"])
    passes_path().unlink(missing_ok=True)


def _add(video: Video, passes: list[list[list]]) -> None:
    fields = {"name": "The fox bag", "reference": REFERENCE, "description": DESCRIPTION}
    subject, search = open_subject(None, video.case, **fields), SearchJob()
    for steps in passes:
        frame, time, *box = steps[len(steps) // 2]
        shown = by_hand(video, frame, time, box, [step[1:] for step in steps])
        said = {"verdict": Verdict.CONFIRMED, "author_name": "Demo"}
        Judgement.objects.create(**shown.appearance(), query_key=search.query_key, **said)
    draw_on(search, video, shown.frame, shown.box)
    first_view(None, subject, search, since=video.added)
