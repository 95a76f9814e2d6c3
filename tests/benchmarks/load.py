"""Times several people who search without a pause, on a real `serve` that is indexing meanwhile.

    .venv/bin/python -m tests.benchmarks.load SET VIDEO VIDEO

They put SET's queries to SET's corpus, and open the first sighting's crop. Each VIDEO is indexed
over and over in the same case. The exit status is 1 after any error or lost job.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.processes import Server


def answer(response):
    response.raise_for_status()
    return response.json()


def search_until(deadline, api, folder, seed, times):
    queries = json.loads((folder / "truth.json").read_text())["queries"]
    choose = random.Random(seed).choice
    while time.monotonic() < deadline:
        query = choose(queries)
        files = {"image": (folder / query["image"]).read_bytes()}
        began = time.monotonic()
        search = answer(
            api.post("searches/", {"box": ",".join(map(str, query["box"]))}, files=files)
        )
        times["Request to start a search"].append(time.monotonic() - began)
        search = api.wait(f"searches/{search['id']}/")
        assert search["status"] == "done" and search["coverage"]["searched"], search
        times["Search, from request to results"].append(time.monotonic() - began)
        times["Search, in the worker"].append(search["elapsed"])
        if search["hits"]:
            crop = api.get(search["hits"][0]["crop"])
            crop.raise_for_status()
            times["First crop"].append(crop.elapsed.total_seconds())


def index_until(deadline, api, path, case, times):
    with path.open("rb") as file:
        address = (
            f"videos/{answer(api.post('videos/', {'case': case}, files={'file': file}))['id']}/"
        )
    while True:
        began = time.monotonic()
        while (video := answer(api.get(address)))["status"] in ("queued", "indexing"):
            assert time.monotonic() < deadline + 600, "the indexing never ended"
            time.sleep(1)
        assert video["status"] == "ready", video
        times["Indexing a video"].append(time.monotonic() - began)
        if time.monotonic() > deadline:
            return
        answer(api.post(f"{address}reindex/"))


def measure(server, options):
    server.manage("ingest", options.set / "corpus")
    case = answer(server.api().get("cases/"))["results"][0]["id"]
    names = [f"user{number}" for number in range(options.users + len(options.videos))]
    for name in names:
        server.add_user(name)
        answer(server.api().post(f"cases/{case}/members/", {"username": name}))
    clients = [server.api(name) for name in names]
    times, deadline = defaultdict(list), time.monotonic() + options.seconds
    with ThreadPoolExecutor(len(clients)) as pool:
        work = [
            pool.submit(index_until, deadline, clients.pop(), path, case, times)
            for path in options.videos
        ]
        work += [
            pool.submit(search_until, deadline, api, options.set, seed, times)
            for seed, api in enumerate(clients)
        ]
    return times, [repr(each.exception()) for each in work if each.exception()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", type=Path)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--users", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder) / "data")
        try:
            times, errors = measure(server, options)
        finally:
            server.stop()
        errors += [line for line in server.log.splitlines() if "ERROR" in line or "WARNING" in line]
    print(f"{'':<34}{'Count':>7}{'Median s':>10}{'95th s':>10}")
    for name, seconds in times.items():
        slow = sorted(seconds)[int(0.95 * len(seconds))]
        print(f"{name:<34}{len(seconds):>7}{statistics.median(seconds):>10.2f}{slow:>10.2f}")
    print(f"{len(errors)} error(s)", *errors, sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
