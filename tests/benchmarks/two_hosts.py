"""Times indexing and a large search with one worker and with two, each on a core of its own.

    .venv/bin/python -m tests.benchmarks.two_hosts CORPUS QUERIES --hours 10

CORPUS is a folder of videos, and QUERIES a batch file. Each worker is a separate `work`. They share
a PostgreSQL and a data folder, both temporary. The hours are copies of the corpus's forests.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from houghsite.cli import set_up
from tests.benchmarks.scale import grow_to
from tests.postgres import Postgres
from tests.processes import Server, Workers, add, wait_until

QUERIES = 5
RANKED = ("video", "frame", "box", "start", "end", "score")


@contextmanager
def workers(count, queue, data):
    with ExitStack() as stack:
        started = []
        for core in sorted(os.sched_getaffinity(0))[:count]:
            started.append(Workers(data, queue, launcher=["taskset", "-c", str(core)]))
            stack.callback(started[-1].stop)
        for each in started:
            each.wait_until_ready()
        yield


def index(videos):
    """Seconds to index them all again."""
    from indexing.footage.library import start_indexing
    from indexing.models import Forest, IndexJob

    began = time.monotonic()
    for video in videos:
        start_indexing(video)
    wait_until(lambda: not IndexJob.objects.unfinished().exists(), "the index")
    assert not Forest.objects.exclude(status="ready").exists()
    return time.monotonic() - began


def search(api, folder, query):
    """The seconds that the search took its worker, and the ranking."""
    from search.models import SearchJob

    files = {"image": (folder / query["image"]).read_bytes()}
    started = api.post("searches/", {"box": ",".join(map(str, query["box"]))}, files=files).json()
    row = SearchJob.objects.filter(pk=started["id"])
    wait_until(lambda: not row.unfinished().exists(), "the search")  # cheaper than asking the API
    job = row.get()
    assert job.status == "done" and not job.coverage["unavailable"], job.error
    return job.elapsed, list(job.sightings.values_list(*RANKED))


def measure(server, options):
    from indexing.models import Video

    api, data = server.api(), server.data_dir
    for path in sorted(options.corpus.iterdir()):
        add(api, path)
    videos = list(Video.objects.order_by("pk"))
    for count in (1, 2):
        with workers(count, "indexing", data):
            index(videos)  # so that each has loaded its kernels
            print(f"Indexing, {count} worker(s): {index(videos):.1f} s", flush=True)

    print("{} videos, {:.2f} hours".format(*grow_to(options.hours)))
    queries, rankings = json.loads(options.queries.read_text())["queries"][:QUERIES], []
    for count in (1, 2):
        with workers(count, "search", data):
            results = [search(api, options.queries.parent, each) for each in queries[:1] + queries]
        (first, *seconds), ranked = zip(*results, strict=True)
        rankings.append(ranked)
        median = statistics.median(seconds)
        print(f"Search, {count} worker(s): first {first:.2f} s, then {median:.2f} s", flush=True)
    assert rankings[0] == rankings[1] and any(rankings[0])
    print("The rankings are the same.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--hours", type=float, default=10)
    options = parser.parse_args()
    with Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data"
        os.environ.update(
            HOUGHSITE_DATA_DIR=str(data),
            DATABASE_URL=postgres.new_database(),
            HOUGHSITE_INDEXING_WORKERS="1",
            HOUGHSITE_SEARCH_WORKERS="1",
            HOUGHSITE_SPLIT_MEGABYTES="0",
        )
        server = Server(data, "--no-workers", healthy=False)
        try:
            set_up()
            measure(server, options)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
