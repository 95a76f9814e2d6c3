"""Times the library by day and the viewing report, on a case of many cameras, files and visits.

.venv/bin/python -m tests.benchmarks.cameras

With HOUGHSITE_DATA_DIR and --keep, it leaves the case in that folder, to look at in a browser.
"""

import argparse
import os
import random
import statistics
import time
import timeit
from copy import copy
from datetime import UTC, datetime, timedelta

from django.core.management import call_command

from houghsite.cli import set_up
from indexing.batches import batches

FIRST_RECORDING = datetime(2024, 10, 22, tzinfo=UTC)  # the clocks go back on the 27th
SECONDS = 1800


def add_videos(case, cameras, files, rng):
    from indexing.models import Forest, Video, current_versions

    def video(number):
        turn = number // cameras
        recorded = FIRST_RECORDING + timedelta(seconds=turn * SECONDS)
        recorded += timedelta(hours=turn // (40 + number % cameras))  # an hour's gap now and then
        recorded = None if rng.random() < 0.002 else recorded
        sizes = {"size": 1, "duration": SECONDS, "frame_count": 25 * SECONDS}
        names = {"name": f"{number}.mp4", "camera": f"Camera {number % cameras + 1}"}
        times = {"recorded": recorded, "recorded_in_file": recorded}
        return Video(case=case, kind="video", **sizes, **names, **times)

    videos = Video.objects.bulk_create(map(video, range(files)))
    ready = {"status": "ready", "finished": FIRST_RECORDING}
    forest = {"profile": "default", "samples_per_second": 2, "format_version": 3, **ready}
    Forest.objects.bulk_create(Forest(video=each, **forest) for each in videos)
    return videos, ready | current_versions()


def add_visits(videos, ready, count, rng):
    """By day, and in all but the last twentieth of the files."""
    from indexing.models import Visit, VisitIndex
    from indexing.pipeline.visit_rows import visit_row
    from tests.visits import found

    done = videos[: len(videos) * 19 // 20]
    indexes = VisitIndex.objects.bulk_create(VisitIndex(video=each, **ready) for each in done)
    busy = [each for each in indexes if 6 <= (each.video.recorded or FIRST_RECORDING).hour < 21]
    walk = visit_row(busy[0], 0, found({n: [2 * n, n % 7, 50, 120] for n in range(100)}))

    def row(number):
        visit, start = copy(walk), rng.uniform(0, SECONDS - 10)
        visit.index = rng.choice(busy)
        visit.video_id, visit.number = visit.index.video_id, number
        visit.start, visit.end, visit.kind = start, start + 10, rng.choice(["person", "car"])
        return visit

    for rows in batches(map(row, range(count))):
        Visit.objects.bulk_create(rows)


def add_work(user, videos, searches, rng):
    """Each search covers one camera and lists every file. A third of the files are part played."""
    from search.models import CoveredSource, SearchJob, Viewing

    amounts = ("seconds_excluded", "seconds_unavailable", "stills_excluded", "stills_unavailable")
    whole = dict.fromkeys(amounts, 0) | {"seconds_searched": SECONDS, "reason": 300 * " "}
    whole["whole_samples_per_second"] = 1
    for number in range(searches):
        search = SearchJob.objects.create(box=[0, 0, 9, 9], status="done")
        states = {videos[number].camera: "searched"}
        row = {"search": search, "account": whole, "correction": 0}
        CoveredSource.objects.bulk_create(
            CoveredSource(video=each, state=states.get(each.camera, "excluded"), **row)
            for each in videos
        )
    for each in rng.sample(videos, len(videos) // 3):
        end, speed = rng.choice([600, SECONDS]), rng.choice([1, 4, 16])
        played = {"frames": [[0, 25 * end]], "stored_times": [[0, end]], "stored_speed": speed}
        Viewing.objects.create(video=each, member=user, opened=FIRST_RECORDING, **played)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in {
        "cameras": 30,
        "files": 10_000,
        "visits": 100_000,
        "searches": 20,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--keep", action="store_true")
    options, rng = parser.parse_args(), random.Random(0)

    if not options.keep:
        os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # whose data folder is temporary
    set_up()
    call_command("migrate", verbosity=0)
    from django.contrib.auth.models import User
    from django.db import transaction
    from django.test import Client

    from indexing.cases.services import open_case

    user, _ = User.objects.get_or_create(username="admin")
    with transaction.atomic():
        case = open_case(user, "Many cameras", "Europe/London")
        videos, ready = add_videos(case, options.cameras, options.files, rng)
        add_visits(videos, ready, options.visits, rng)
        add_work(user, videos, options.searches, rng)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    calls = ("calendar/", "days/?day=2024-10-27", "days/?camera=Camera+1")
    calls += ("footage/?camera=Camera+1&time=2024-10-25T12:00", "viewing/", "viewing/csv/")
    calls += ("viewing/stretches/?camera=Camera+1",)
    paths = [f"cases/{case.pk}/{each}" for each in calls]
    paths += [f"videos/{videos[900].pk}/{each}" for each in ("neighbours/", "activity/")]
    print(f"{'Call':<72}{'Median CPU ms':>14}{'kB':>6}")
    for path in (*paths, f"videos/?case={case.pk}&page_size=24"):

        def get(path=path):
            answer = client.get(f"/api/v1/{path}")
            assert answer.status_code == 200, path
            return len(answer.getvalue())

        median = statistics.median(timeit.repeat(get, timer=time.process_time, number=1, repeat=3))
        print(f"{path:<72}{1000 * median:>14.0f}{get() / 1000:>6.0f}")


if __name__ == "__main__":
    main()
