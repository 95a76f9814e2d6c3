"""Times each page, and the calls that it makes, on a temporary database with many rows.

    .venv/bin/python -m tests.benchmarks.pages

Requests go through all of Django, in this process, so the network and the browser are left out.
So are pictures and video, whose cost depends on the footage and not on the rows.
"""

import argparse
import os
import statistics
import timeit
from functools import partial

from django.core.management import call_command

from houghsite.cli import set_up


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--videos", type=int, default=10_000)
    parser.add_argument("--sightings", type=int, default=1000, help="in each search")
    parser.add_argument("--searches", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    if not 1 <= options.sightings <= options.videos or options.videos < 2:
        parser.error("give at least 2 videos, and from 1 sighting to one for each video")

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # whose data folder is temporary
    set_up()
    call_command("migrate", verbosity=0)
    from tests.benchmarks.crowd import Crowd

    crowd = Crowd(options.videos, options.sightings, options.searches, people=10)
    print(f"{options.videos} videos; {options.searches} searches of {options.sightings} sightings")
    print(f"{'Request':<56}{'Median ms':>10}{'Queries':>9}{'kB':>7}")
    for name, address in crowd.addresses().items():
        queries = crowd.count_queries(address)
        size = len(crowd.get(address).content) / 1000
        timer = timeit.Timer(partial(crowd.get, address), "import gc; gc.enable()")
        median = statistics.median(timer.repeat(options.repeats, 1))
        print(f"{name:<56}{1000 * median:>10.0f}{queries:>9}{size:>7.0f}")


if __name__ == "__main__":
    main()
