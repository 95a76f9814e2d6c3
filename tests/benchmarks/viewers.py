"""Times a search and /healthz on a real `serve`, while many people watch footage.

    .venv/bin/python -m tests.benchmarks.viewers VIDEO --frame N --box X,Y,W,H

VIDEO is an H.264 MP4 of over 8 MB, more than a connection buffers. The box is what to search for.
"""

import argparse
import random
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import requests

from tests.processes import Api, Server, add
from tests.viewers import stalled_reader

GIVE_UP_SECONDS = 10


@contextmanager
def stalled(api, addresses, count):
    with ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(stalled_reader(api, random.choice(addresses), Range="bytes=0-"))
        yield []


@contextmanager
def asking(api, addresses, count, before_each=lambda: None):
    """Each asks again as soon as it is answered. Gives a list that grows with the answers."""
    answers, enough = [], threading.Event()

    def ask():
        with Api(api.base, api.headers["Authorization"].split()[1]) as own:
            while not enough.is_set():
                before_each()
                with suppress(requests.RequestException):
                    answers.append(own.get(random.choice(addresses)).status_code)

    for _ in range(count):
        threading.Thread(target=ask, daemon=True).start()
    yield answers
    enough.set()


def seconds(call):
    began = time.monotonic()
    with suppress(requests.Timeout):
        call()
    return time.monotonic() - began


def measure(server, query, duration):
    api = server.api()

    def search():
        found = api.post("searches/", query, timeout=GIVE_UP_SECONDS).json()
        while found["status"] != "done":
            assert found["status"] != "failed", found
            time.sleep(0.02)
            found = api.get(f"searches/{found['id']}/", timeout=GIVE_UP_SECONDS).json()

    def check_health():
        requests.get(f"{server.url}/healthz", timeout=GIVE_UP_SECONDS).raise_for_status()

    deadline, rounds = time.monotonic() + duration, []
    while time.monotonic() < deadline:
        rounds.append((seconds(check_health), seconds(search)))
        time.sleep(0.2)
    columns = zip(*rounds, strict=True)
    return "".join(f"{statistics.median(each):>9.3f}{max(each):>8.2f}" for each in columns)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("video", type=Path)
    parser.add_argument("--frame", type=int, required=True)
    parser.add_argument("--box", required=True)
    parser.add_argument("--viewers", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", nargs="+", default=["stalled", "frames", "copies"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        nothing_else = {"HOUGHSITE_READ_CLOCKS": "0", "HOUGHSITE_MODELS_DIR": folder}
        server = Server(Path(folder) / "data", **nothing_else)
        stack.callback(server.stop)
        api = server.api()
        video = api.wait(address := add(api, options.video))
        query = {"video": video["id"], "frame": options.frame, "box": options.box, "as": "pattern"}
        originals, copies = (
            [piece["url"] for piece in api.get(f"{address}timeline/{how}").json()["pieces"]]
            for how in ("", "?encoded=true")
        )
        frames = [f"{address}frames/{number}/" for number in range(video["frame_count"])]

        def forget_copies():
            for path in server.data_dir.glob("cache/videos/*/*.mp4"):
                path.unlink(missing_ok=True)

        panes = 4 * options.viewers
        loads = {
            "nobody": lambda: stalled(api, originals, 0),
            "stalled": lambda: stalled(api, originals, panes),
            "frames": lambda: asking(api, frames, options.viewers),
            "copies": lambda: asking(api, copies, panes, forget_copies),
        }
        measure(server, query, 1)
        print(f"{'Seconds':<10}{'/healthz':>9}{'worst':>8}{'Search':>9}{'worst':>8}{'Served':>8}")
        for name in ["nobody", *options.only]:
            with loads[name]() as answers:
                time.sleep(1)
                times = measure(server, query, options.seconds)
                print(f"{name:<10}{times}{answers.count(200):>8}", flush=True)


if __name__ == "__main__":
    main()
