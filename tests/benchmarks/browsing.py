"""Times a page of people and vehicles, in a case that has very many.

.venv/bin/python -m tests.benchmarks.browsing [--visits 100000] [--videos 1000]
"""

import argparse
import copy
import os
import statistics
import time
import timeit
from functools import partial

import numpy as np
from django.core.management import call_command

from houghsite.cli import set_up
from indexing.attributes.colour_names import COLOURS
from indexing.attributes.direction import DIRECTIONS
from indexing.attributes.matching import pack_colours
from indexing.batches import batches

ASKED = [
    "",
    "page=last",
    "upper=red",
    "upper=red&lower=blue&bag=true",
    "upper=red&bag=true&day_from=00:10",
    "kind=person&direction=left&shortest=5",
    "camera=Camera+3&upper=red",
]


def fill(case, count):
    """Walks of ten seconds at random times, in random colours. One clock in ten drifts."""
    from indexing.models import Visit, VisitIndex
    from indexing.pipeline.visit_rows import visit_row
    from tests.benchmarks.crowd import SECONDS
    from tests.visits import found

    random = np.random.default_rng(0)
    indexes = list(VisitIndex.objects.filter(video__case=case, video__kind="video"))
    walk = {n: random.normal([3 * n, 50, 50, 120], 2) for n in range(100)}
    model = visit_row(indexes[0], 0, found(walk))

    def row(number):
        visit, index = copy.copy(model), indexes[number * len(indexes) // count]
        visit.index_id, visit.video_id, visit.number = index.pk, index.video_id, 1000 + number
        visit.start = random.uniform(0, SECONDS - 10)
        visit.end = visit.start + random.uniform(1, 10)
        visit.colours = pack_colours([random.dirichlet([0.2] * len(COLOURS), 2)])
        visit.bag, visit.directions = random.beta(1, 6), DIRECTIONS[number % len(DIRECTIONS)]
        return visit

    for rows in batches(map(row, range(count))):
        Visit.objects.bulk_create(rows)
    drifting = [index.video_id for index in indexes[::10]]
    case.videos.filter(pk__in=drifting).update(clock_knots=[[0, 0, 1], [300, 302, 1.001]])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visits", type=int, default=100_000)
    parser.add_argument("--videos", type=int, default=1000)
    options = parser.parse_args()

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # whose data folder is temporary
    set_up()
    call_command("migrate", verbosity=0)
    from tests.benchmarks.crowd import Crowd

    crowd = Crowd(videos=options.videos, sightings=1, searches=1, people=1)
    fill(crowd.case, options.visits)
    print(f"{'Filters':<40}{'Median CPU ms':>14}{'Slowest':>9}{'Listed':>8}")
    crowd.get("/api/v1/cases/")  # loads the site
    for asked in ASKED:
        get = partial(crowd.get, f"/api/v1/cases/{crowd.case.pk}/visits/?page_size=48&{asked}")
        times = 1000 * np.array(timeit.repeat(get, timer=time.process_time, number=1, repeat=5))
        median, listed = statistics.median(times), get().json()["count"]
        print(f"{asked or 'none':<40}{median:>14.0f}{times.max():>9.0f}{listed:>8}")


if __name__ == "__main__":
    main()
