"""Times a search for a person among 100,000 visits, from the worker's start to the first cards.

    .venv/bin/python -m tests.benchmarks.visits FOLDER [--visits 100000] [--videos 100]

FOLDER is scratch space. Every video is the same four seconds under another name, with made-up
visits. The cases' gallery is made first, as a worker does once their visits have settled.
"""

import argparse
import os
import shutil
import time
from pathlib import Path

import django
import numpy as np

from tests.processes import Site


def fill(folder, visits, videos):
    from django.core.management import call_command

    from indexing.models import Video
    from tests.search.recognition.crowds import Crowd
    from tests.visits import film_walker, found, plant_visits, walker_box

    (footage := folder / "footage").mkdir()
    film_walker(first := footage / "0.mp4")
    for number in range(1, videos):
        shutil.copy(first, footage / f"{number}.mp4")
    call_command("ingest", footage, "--no-visits")
    crowd, each = Crowd(0), visits // videos
    template = found({frame: walker_box(frame) for frame in range(10, 15)})
    view = template.views[0]
    for video in Video.objects.all():
        people = np.random.default_rng(video.pk).integers(visits, size=each)
        views = (
            [type(view)(view.frame, view.box, row) for row in crowd.views(person, video.pk)]
            for person in people
        )
        made = (template.kind, template.steps, template.before, template.after)
        plant_visits(video, (type(template)(*made, own) for own in views))


def time_search():
    """Seconds and CPU seconds until the first cards are stored, and until the search is done."""
    from indexing.models import Case, Video
    from search.models import SearchJob
    from search.searches import tasks
    from tests.visits import walker_box

    asked = {"frame": 30, "box": walker_box(30), "asked_as": "auto", "sought": "auto"}
    job = SearchJob.objects.create(video=Video.objects.first(), **asked)
    job.cases.set(Case.objects.all())
    moments, store_hits = [], tasks.store_hits

    def timed(*arguments):
        store_hits(*arguments)
        moments.append((time.perf_counter(), time.process_time()))

    tasks.store_hits, began = timed, (time.perf_counter(), time.process_time())
    job.run()
    tasks.store_hits = store_hits
    job.refresh_from_db()
    assert (job.status, job.sought, job.sightings.count()) == ("done", "person", 100), job.error
    return (np.array([moments[0], moments[-1]]) - began).ravel()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--visits", type=int, default=100_000)
    parser.add_argument("--videos", type=int, default=100)
    options = parser.parse_args()
    folder = options.folder.resolve()
    os.environ["HOUGHSITE_DATA_DIR"] = str(folder / "data")
    os.environ["DJANGO_SETTINGS_MODULE"] = "houghsite.settings"
    if is_new := not (folder / "footage").exists():
        Site(folder / "data").manage("verify")  # makes the database
    django.setup()
    from indexing.models import Case
    from indexing.storage import galleries_folder
    from search.searches import galleries, tasks

    if is_new:
        fill(folder, options.visits, options.videos)
    shutil.rmtree(galleries_folder(), ignore_errors=True)
    began = time.process_time()
    galleries.prepare_galleries(Case.objects.get().pk)
    print(f"The galleries took {time.process_time() - began:.1f} CPU seconds.")
    tasks.warm_up()
    print(f"{'':<8} {'First cards':>12} {'CPU':>6} {'Done':>6} {'CPU':>6}")
    for name in ("first", "second", "third", "fourth"):
        print("{:<8} {:>12.2f} {:>6.2f} {:>6.2f} {:>6.2f}".format(name, *time_search()), flush=True)


if __name__ == "__main__":
    main()
