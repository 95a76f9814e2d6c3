"""One video's part in the benchmark of features, and ways to wait that add little to its times."""

import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.processes import wait_until


@dataclass
class Trial:
    path: Path
    frame: int
    box: str
    is_whole: bool
    seconds: dict = field(default_factory=dict)

    @contextmanager
    def timing(self, feature, interface, repeats=1):
        began = time.perf_counter()
        yield
        self.seconds[feature, interface] = (time.perf_counter() - began) / repeats


def soon(condition):
    """Playwright's own waiting looks less and less often, which would add to the times."""
    return wait_until(condition, "a result", pause=0.02)


def checked(response):
    assert response.ok, response.text
    return response


def finished(api, address):
    def ended():
        job = checked(api.get(address)).json()
        assert job["status"] != "failed", job["error"]
        return job if job["status"] in ("ready", "done") else None

    return soon(ended)


def run(api, kind, **fields):
    return finished(api, f"{kind}/{checked(api.post(f'{kind}/', fields)).json()['id']}/")
