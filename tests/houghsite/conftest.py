"""A case with something of every kind in it, and a call to every address."""

import numpy as np
import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from indexing.cases.services import open_case
from indexing.footage.uploads import begin_upload
from indexing.models import ClockJob, Video
from search.exhibits.links import make_share
from search.models import STEP, SearchJob, Track
from tests.houghsite.addresses.findings import (
    export_calls,
    link_calls,
    search_calls,
    subject_calls,
    track_calls,
)
from tests.houghsite.addresses.footage import (
    admin_calls,
    camera_calls,
    custody_calls,
    footage_calls,
    page_calls,
    player_calls,
    visit_calls,
    zone_calls,
)
from tests.visits import found, plant_visits

CLOCK = {"times": {}, "order": "", "stated": None, "time_source": ""}


@pytest.fixture
def walk(command, badge_video, work):
    """A case with something of every kind in it. Its member and the outsider are superusers."""
    member, outsider = map(User.objects.create_superuser, ("member", "outsider"))
    heron = f"--case=#{open_case(member, 'Heron').pk}"
    command("ingest", badge_video, heron, "--camera=Hall", "--recorded=2024-03-01T00:00")
    Video.objects.update(suggested_query={"frame": 0, "box": [0, 0, 40, 40]})
    video = Video.objects.get()
    finding = {"frame": 0, "box": [0, 0, 40, 10]}
    ClockJob.objects.create(video=video, status="done", verdict="dated", finding=finding | CLOCK)
    LogEntry.objects.log_actions(member.pk, [video], action_flag=1)
    client = APIClient()
    client.force_login(member)
    client.post("/api/v1/searches/", {"video": video.pk, "frame": 0, "box": "40,40,80,80"})
    work()
    search = SearchJob.objects.get()
    hit, share = search.sightings.all()[0], make_share(member, search, 1, redact=False)
    box = [40, 40, 80, 80]
    search.sightings.update(stored_views=[[hit.frame, *box]])
    steps = np.array([(frame, frame / 10, box, 1, 1) for frame in range(3)], STEP).tobytes()
    outcome = {"status": "done", "steps": steps, "before": "video", "after": "lost"}
    outcome |= {"start": 0, "end": 0.2, "confidence": 1}
    track = Track.objects.create(video=video, frame=0, time=0, box=box, **outcome)
    person_search = client.post("/api/v1/searches/", {"track": track.pk}).json()["id"]
    (visit,) = plant_visits(video, [found(dict.fromkeys(range(5, 8), box))])
    calls = [
        *page_calls(video, search),
        *footage_calls(video, begin_upload(member, "more.mp4", 2).id),
        *search_calls(video, search, hit, share),
        *camera_calls(video),
        *custody_calls(video, share),
        *visit_calls(video, visit),
        *track_calls(video, hit, visit, track, person_search),
        *subject_calls(client, video, search, hit, visit),
        *zone_calls(client, video),
        *export_calls(client, video, search, hit),
        *player_calls(client, video),
        *admin_calls(video, visit, search, track, member),
    ]
    return calls, link_calls(hit, share), member, outsider
