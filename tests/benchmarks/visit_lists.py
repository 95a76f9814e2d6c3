"""Times the calls that list visits, on one ten-hour video that has very many.

.venv/bin/python -m tests.benchmarks.visit_lists
"""

import argparse
import os
import statistics
import time
import timeit
from functools import partial

from django.core.management import call_command

from houghsite.cli import set_up
from indexing.batches import batches

FRAMES = 900_000
STEPS = 100


def fill(index, count):
    """Walks of four seconds, spread evenly, and one car that is parked throughout."""
    from indexing.models import Visit
    from indexing.pipeline.visit_rows import visit_row
    from tests.visits import found

    def row(number):
        first = number * (FRAMES - STEPS) // count
        boxes = {first + n: [number % 1000 + 2 * n, number % 577, 50, 120] for n in range(STEPS)}
        return visit_row(index, number, found(boxes, rate=25))

    index.visits.all().delete()
    for rows in batches(map(row, range(count))):
        Visit.objects.bulk_create(rows)
    parked = found(dict.fromkeys(range(FRAMES), (5, 5, 90, 40)), rate=25)
    visit_row(index, count, parked).save()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visits", type=int, default=100_000)
    count = parser.parse_args().visits

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # whose data folder is temporary
    set_up()
    call_command("migrate", verbosity=0)
    from tests.benchmarks.crowd import Crowd

    crowd = Crowd(videos=2, sightings=1, searches=1, people=1)
    fill(crowd.videos[1].ready_visits, count)
    print(f"{count} visits\n{'Filter':<28}{'Median CPU ms':>14}{'Listed':>8}")
    frames = (f"frame={frame}" for frame in (1000, FRAMES // 2, FRAMES - 1000))
    for wanted in (*frames, "", "kind=person", "zone=400,300,100,100"):
        get = partial(crowd.get, f"/api/v1/visits/?video={crowd.videos[1].pk}&{wanted}")
        listed = get().json()["count"]
        median = statistics.median(timeit.repeat(get, timer=time.process_time, number=1, repeat=5))
        print(f"{wanted or 'none':<28}{1000 * median:>14.0f}{listed:>8}")


if __name__ == "__main__":
    main()
