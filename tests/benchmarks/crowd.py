"""A case with any number of rows and no files, and the requests that its pages make."""

import random
from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from indexing.cases.services import open_case
from indexing.engine.segment import FORMAT_VERSION
from indexing.models import (
    AuditEntry,
    Forest,
    IndexJob,
    Segment,
    Still,
    Video,
    Visit,
    VisitIndex,
    current_versions,
)
from indexing.pipeline.visit_rows import visit_row
from search.coverage.plan import plan_search
from search.coverage.record import record_sources
from search.coverage.source_plan import describe
from search.coverage.totals import summarise
from search.exhibits.links import make_share
from search.models import Judgement, SearchJob, Sighting, Track
from tests.visits import found

FIRST_RECORDING = datetime(2024, 3, 1, tzinfo=UTC)
SECONDS = 600
CAMERAS = 20
PATH_POINTS = 10
VOTING_PATCHES = 100


class Crowd:
    """One source in ten is a folder of stills, and one camera's clock is corrected afterwards."""

    def __init__(self, videos, sightings, searches, people):
        self._random = random.Random(0)
        self.user = User.objects.create_superuser(f"owner of {videos}")
        self.people = User.objects.bulk_create(
            User(username=f"member {number} of {videos}") for number in range(people)
        )
        for number in range(people):
            open_case(self.user, f"Other case {number}")
        self.case = open_case(self.user, "Crowded", "Europe/London")
        self.case.members.add(*self.people)
        self.videos = Video.objects.bulk_create(map(self._video, range(videos)))
        self._index()
        self._find_visits(sightings)
        for _ in range(searches):
            self.search = self._search(sightings)
        self._account_for(self.search)
        self.case.videos.filter(camera="Camera 0").update(correction=90)
        self.share = [make_share(person, self.search, 7, redact=False) for person in self.people][
            -1
        ]
        AuditEntry.objects.bulk_create(
            AuditEntry(case=self.case, action="added", subject=video.name) for video in self.videos
        )
        self.client = Client(SERVER_NAME="localhost")
        self.client.force_login(self.user)

    def _video(self, number):
        is_stills = number % 10 == 0
        # With a gap after each, so that the timeline cannot join them.
        recorded = FIRST_RECORDING + timedelta(seconds=number // CAMERAS * 2 * SECONDS)
        return Video(
            case=self.case,
            name=f"recording-{number}",
            kind="stills" if is_stills else "video",
            sha256=f"{number:064x}",
            size=10**8,
            camera=f"Camera {number % CAMERAS}",
            recorded=recorded,
            recorded_in_file=recorded,
            source_in_file="exif" if is_stills else "metadata",
            width=1280,
            height=720,
            frame_count=3 if is_stills else 25 * SECONDS,
            duration=0 if is_stills else SECONDS,
            added_by=self._random.choice(self.people),
        )

    def _index(self):
        stills = Still.objects.bulk_create(
            Still(video=video, frame=n, name=f"{n}.jpg", size=1, recorded_in_file=video.recorded)
            for video in self.videos
            if video.is_stills
            for n in range(video.frame_count)
        )
        self._stills = {still.video_id: still for still in stills}
        ready = {"status": "ready", "finished": FIRST_RECORDING, "format_version": FORMAT_VERSION}
        forests = Forest.objects.bulk_create(
            Forest(video=video, profile="default", samples_per_second=2, **ready)
            for video in self.videos
        )
        IndexJob.objects.bulk_create(
            IndexJob(forest=forest, step=step, status="done")
            for forest in forests
            for step in IndexJob.Step
        )
        whole = {"first_frame": 0, "start": 0, "end": SECONDS, "size": 1, "patch_count": 1}
        Segment.objects.bulk_create(
            Segment(forest=forest, end_frame=forest.video.frame_count, **whole)
            for forest in forests
        )

    def _find_visits(self, count):
        """One in each source, and `count` more, each with a track, on one frame of the second."""
        ready = {"status": "ready", "finished": FIRST_RECORDING, **current_versions()}
        indexes = VisitIndex.objects.bulk_create(
            VisitIndex(video=video, visit_count=1, **ready) for video in self.videos
        )
        visit = found({frame: [10 + frame, 10, 50, 120] for frame in range(100)})
        rows = [visit_row(index, 0, visit) for index in indexes]
        rows += [visit_row(indexes[1], number + 1, visit) for number in range(count)]
        for row in rows:
            row.still = self._stills.get(row.video_id)
        Visit.objects.bulk_create(rows)
        place = {"video": self.videos[1], "frame": 0, "time": 0, "box": [10, 10, 50, 120]}
        Track.objects.bulk_create(Track(visit=row, **place) for row in rows[len(indexes) :])

    def _search(self, sightings):
        search = SearchJob.objects.create(
            created_by=self._random.choice(self.people),
            video=self.videos[1],
            query_case=self.case,
            frame=0,
            box=[10, 10, 50, 50],
            status="done",
            limit=sightings,
            found=sightings,
        )
        search.cases.add(self.case)
        hits = Sighting.objects.bulk_create(
            self._sighting(search, rank, video)
            for rank, video in enumerate(self._random.sample(self.videos, sightings))
        )
        Judgement.objects.bulk_create(
            Judgement(
                **hit.appearance(),
                query_key=search.query_key,
                verdict=["confirmed", "rejected"][hit.rank % 3],
                note="The same strap, and the same tear at the corner.",
                author=self._random.choice(self.people),
            )
            for hit in hits
            if hit.rank % 3 < 2
        )
        return search

    def _sighting(self, search, rank, video):
        def box():
            return [round(self._random.uniform(20, 300), 2) for _ in range(4)]

        still = self._stills.get(video.pk)
        return Sighting(
            search=search,
            rank=rank,
            video=video,
            still=still,
            frame=2,
            time=0.08,
            start=0,
            end=PATH_POINTS / 2,
            box=box(),
            path=[] if still else [[step / 2, *box()] for step in range(PATH_POINTS)],
            score=round(1 / (rank + 1), 4),
            strength="likely",
            support=bytes(16 * VOTING_PATCHES),
        )

    def _account_for(self, search):
        sources = plan_search(search.scope, search.dates, search.profile)
        accounts = describe(sources, {})
        record_sources(search, sources, accounts, search.sightings.values_list("video", flat=True))
        search.coverage = summarise(accounts)
        search.save()

    def addresses(self):
        """Each page, then the calls that its script makes, by names that hold no ids."""
        ids = {
            "CASE": self.case.pk,
            "VIDEO": self.videos[1].pk,
            "ALBUM": self.videos[0].pk,
            "SEARCH": self.search.pk,
            "TOKEN": self.share.token,
        }
        names = [
            "/?case={CASE}",
            "/api/v1/cases/{CASE}/",
            "/api/v1/cases/{CASE}/log/",
            "/api/v1/cases/{CASE}/shares/",
            "/api/v1/videos/?case={CASE}",
            "/api/v1/videos/?case={CASE}&page=last",
            "/api/v1/videos/?case={CASE}&search=camera+1",
            "/api/v1/videos/?case={CASE}&status=ready",
            "/api/v1/demo/",
            "/videos/{VIDEO}/",
            "/api/v1/videos/{VIDEO}/",
            "/api/v1/videos/{ALBUM}/timeline/",
            "/api/v1/visits/?case={CASE}",
            "/api/v1/visits/?video={VIDEO}&frame=50",
            "/api/v1/visits/?video={VIDEO}&kind=person&zone=60,100,20,50",
            "/api/v1/tracks/?case={CASE}",
            "/picture/",
            "/api/v1/cases/",
            "/searches/",
            "/api/v1/searches/?case={CASE}",
            "/searches/{SEARCH}/",
            "/api/v1/searches/{SEARCH}/",
            "/api/v1/searches/{SEARCH}/timeline/",
            "/api/v1/searches/{SEARCH}/sources/?page_size=200",
            "/api/v1/searches/{SEARCH}/shares/",
            "/shared/{TOKEN}/",
            "/api/v1/shared/{TOKEN}/",
            "/admin/indexing/video/",
            "/admin/indexing/forest/",
            "/admin/indexing/visitindex/",
            "/admin/indexing/visit/",
            "/admin/indexing/auditentry/",
            "/admin/search/searchjob/",
        ]
        return {name: name.format(**ids) for name in names}

    def get(self, address):
        answer = self.client.get(address)
        assert answer.status_code == 200, f"{address} answered {answer.status_code}"
        return answer

    def count_queries(self, address):
        self.get(address)  # a first visit also writes to the session and the audit log
        with CaptureQueriesContext(connection) as queries:
            self.get(address)
        return len(queries)
