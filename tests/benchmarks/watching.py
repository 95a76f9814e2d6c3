"""Times the watching of one new hour, made of copies of an indexed corpus, for many subjects.

    .venv/bin/python -m tests.benchmarks.watching DATA [QUERIES] --subjects 30

DATA is a scratch data folder with one case. The subjects are the patterns of the batch file
QUERIES or, without one, the case's visits. Each has its first two hits confirmed.
"""

import argparse
import os
import time
from itertools import cycle, islice
from pathlib import Path

from houghsite.cli import set_up
from tests.benchmarks.scale import grow_to


def make_subjects(count, queries):
    from django.contrib.auth.models import User
    from django.core.files import File

    from indexing.models import Visit
    from search.judgements.services import judge
    from search.models import SearchJob
    from search.searches.batch import parse_entry, read_batch
    from search.searches.creation import SearchRequest
    from search.subjects.services import create_subject

    user = User.objects.create_superuser("benchmark")
    if queries:
        entries = [parse_entry(each, queries.parent) for each in read_batch(queries)["queries"]]
        asked = [SearchRequest(image=File(path.open("rb")), box=box) for path, box in entries]
    else:
        asked = [SearchRequest(visit=visit.pk) for visit in Visit.objects.ready()]
    for number, each in enumerate(islice(cycle(asked), count)):
        create_subject(user, each, name=f"Subject {number}")
    for search in SearchJob.due():
        search.run()
        for hit in search.sightings.filter(recalled=False)[:2]:
            judge(user, hit, verdict="confirmed")


def watch():
    from search.models import Subject, Watch
    from search.subjects.checks import checks_of, summarise_checks
    from search.subjects.unjudged import counts_of
    from search.subjects.watching import Watcher

    watcher, began = Watcher(), time.process_time()
    watcher.look()
    while due := list(Watch.due()):
        for job in due:
            job.run()
        watcher.look()
    print(f"Watching: {time.process_time() - began:.1f} core-seconds")
    subjects, began = list(Subject.objects.all()), time.process_time()
    hits = sum(each.inbox["count"] + each.inbox["weak"] for each in counts_of(subjects).values())
    print(f"Counting the inboxes' {hits} hits: {time.process_time() - began:.1f} core-seconds")
    totals = [summarise_checks(checks_of(subject)) for subject in subjects]
    assert all(each["checked"] == each["total"] for each in totals)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("queries", type=Path, nargs="?")
    parser.add_argument("--subjects", type=int, default=30)
    options = parser.parse_args()
    os.environ["HOUGHSITE_DATA_DIR"] = options.data
    set_up()
    from indexing.models import Video

    make_subjects(options.subjects, options.queries)
    own = list(Video.objects.all())
    count, _hours = grow_to(1 + sum(video.duration for video in own) / 3600)
    print(f"{count - len(own)} new sources")
    watch()


if __name__ == "__main__":
    main()
