"""Times searches of many hours, made of separate copies on disk of one indexed corpus.

    .venv/bin/python -m tests.benchmarks.scale DATA QUERIES --hours 5 50

DATA is a data folder into which the corpus was ingested, and which this fills with the copies, so
use a scratch one. QUERIES is a batch file. Each hour is dated after the last.
"""

import argparse
import json
import os
import shutil
import statistics
import time
import uuid
from copy import copy
from datetime import UTC, datetime, timedelta
from pathlib import Path

from houghsite.cli import set_up
from tests.processes import Server, Site

START = datetime(2024, 3, 1, tzinfo=UTC)
QUERIES = 9


def grow_to(hours):
    """Copy the videos in turn, rows and index files, until they last so long together."""
    from django.db import transaction

    from indexing.engine.segment import note_sound
    from indexing.models import Video

    def copied(row, **fields):
        row = copy(row)
        row.pk, row._state.adding = None, True
        for name, value in fields.items():
            setattr(row, name, value)
        row.save()
        return row

    videos, seconds = list(Video.objects.order_by("pk")), 0
    with transaction.atomic():
        for video in videos:  # which grows meanwhile
            Video.objects.filter(pk=video.pk).update(recorded=START + timedelta(seconds=seconds))
            seconds += video.duration
            if sum(each.duration for each in videos) < hours * 3600 - 1:
                videos.append(copied(video, storage_key=uuid.uuid4()))
                forest = copied(video.forest, video=videos[-1])
                shutil.copytree(video.forest.folder, forest.folder)
                shutil.copy(video.survey_path, videos[-1].survey_path)
                for segment in video.forest.segments.all():
                    copied(segment, forest=forest)
                    note_sound(forest.folder / segment.file_name, forest.video.notes_folder)
                if original := video.ready_visits:
                    index = copied(original, video=videos[-1])
                    shutil.copytree(original.folder, index.folder)
                    for visit in original.visits.all():
                        copied(visit, index=index, video=videos[-1])
    os.sync()
    return len(videos), seconds / 3600


def drop_from_cache(folder):
    for path in folder.rglob("*.segment"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def by_command(site, query, *options):
    began = time.monotonic()
    found = site.manage("find", query["image"], "--box", query["box"], "--json", *options)
    (result,) = json.loads(found.stdout)
    assert result["hits"] and not result["coverage"]["unavailable"]
    return result["elapsed"], time.monotonic() - began


def by_api(api, query, **fields):
    """Seconds from the request to the first hits and to the last, and the worker's own."""
    began, first = time.monotonic(), None
    files = {"image": query["image"].read_bytes()}
    search = api.post("searches/", {"box": query["box"], **fields}, files=files).json()
    while search["status"] in ("queued", "running"):
        time.sleep(0.05 if first is None else 0.1)
        search = api.get(f"searches/{search['id']}/").json()
        first = first or (time.monotonic() - began if search["hits"] else None)
    assert first and not search["coverage"]["unavailable"], search
    return first, time.monotonic() - began, search["elapsed"]


def private_megabytes(root):
    """Of the largest of the processes that descend from `root`. Mapped files are not private."""
    children = Path(f"/proc/{root}/task/{root}/children").read_text().split()
    lines = Path(f"/proc/{root}/status").read_text().splitlines()
    own = sum(int(line.split()[1]) for line in lines if line.startswith(("RssAnon", "VmPTE")))
    return max([own / 1000, *map(private_megabytes, children)])


def report(name, rows):
    columns = zip(*rows, strict=True)
    cells = [f"{statistics.median(each):6.2f} (worst {max(each):.2f})" for each in columns]
    print(f"  {name:<58}", *cells, flush=True)


def measure(data, queries, hours):
    tenth = (START + timedelta(hours=hours / 10)).isoformat()
    site = Site(data)
    drop_from_cache(data)
    report("find, cold cache: elapsed, whole process", [by_command(site, queries[0])])
    report("find: elapsed, whole process", [by_command(site, each) for each in queries[:3]])
    server = Server(data)
    try:
        api = server.api()
        report("API, first after start: first hits, done, in the worker", [by_api(api, queries[0])])
        report("API", [by_api(api, each) for each in queries])
        report("API, 90% excluded by date", [by_api(api, each, to=tenth) for each in queries])
        print(f"  Most private memory in a process: {private_megabytes(server.process.pid):.0f} MB")
    finally:
        server.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--hours", type=float, nargs="+", default=[5, 50])
    options = parser.parse_args()
    queries = [
        {"image": options.queries.parent / each["image"], "box": ",".join(map(str, each["box"]))}
        for each in json.loads(options.queries.read_text())["queries"][:QUERIES]
    ]
    os.environ["HOUGHSITE_DATA_DIR"] = str(options.data)
    Site(options.data).manage("migrate")
    set_up()
    for hours in options.hours:
        videos, hours = grow_to(hours)
        size = sum(path.stat().st_size for path in options.data.rglob("*.segment"))
        print(
            f"{hours:.1f} hours in {videos} videos, {size / 1e9:.1f} GB of index. Median seconds:"
        )
        measure(options.data, queries, hours)


if __name__ == "__main__":
    main()
