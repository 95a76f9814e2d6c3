import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from indexing.storage import sha256_of
from tests import footage
from tests.houghsite.survival.outcomes import answers, index_of
from tests.processes import Site, wait_until


class Faults:
    """Gives orders to injected/sitecustomize.py. A victim is some footage, or a file's name."""

    def __init__(self, folder):
        self.folder = folder
        injected = Path(__file__).parent / "injected"
        self.environment = {"PYTHONPATH": str(injected), "FAULTS": str(folder)}

    def _order(self, victim):
        return self.folder / (sha256_of(victim) if isinstance(victim, Path) else victim)

    def inject(self, victim, fault, module):
        self._order(victim).with_suffix(".log").write_text("")
        self._order(victim).write_text(f"{fault} {module}")

    def lift(self, victim):
        self._order(victim).unlink()

    def struck(self, victim):
        """The id of each process that met the fault."""
        return [int(pid) for pid in self._order(victim).with_suffix(".log").read_text().split()]

    def wait_for(self, victim, times=1):
        wait_until(lambda: len(self.struck(victim)) >= times, "the fault", pause=0.02)
        return self.struck(victim)[-1]


@pytest.fixture
def faults(tmp_path_factory):
    return Faults(tmp_path_factory.mktemp("faults"))


@pytest.fixture(scope="package")
def unbroken(tmp_path_factory, badge_query):
    """Some videos, with the index and the answers that an undisturbed run makes of them."""
    folder = tmp_path_factory.mktemp("unbroken")
    videos = [footage.write_video(folder / f"{seed}.mp4", seed) for seed in range(4)]
    site = Site(folder / "data")
    site.manage("ingest", *videos)
    found = site.manage("find", badge_query, "--box", footage.QUERY_BOX, "--json").stdout
    expected = answers(json.loads(found)[0])
    assert len(expected) >= 2 * len(videos)
    return SimpleNamespace(videos=videos, index=index_of(site.data_dir), answers=expected)
