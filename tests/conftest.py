import gc
import json
import os
import shutil

import hypothesis
import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from rest_framework.test import APIClient

from houghsite.data_folder import prepare_data_folder
from indexing.models import Video
from indexing.networks import store
from indexing.pipeline.foreground import index_videos, index_visits
from search.models import Export, SearchJob, Track
from tests import footage
from tests.postgres import Postgres, find_programs
from tests.processes import Server
from tests.settings import REAL_MODELS_DIR

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


# The files that start servers and commands are the longest. Left until last, they would keep one
# of xdist's workers busy while the others stood idle.
LONGEST_FIRST = ("tests/houghsite/survival/", "tests/browser/", "tests/houghsite/")


def pytest_sessionstart():
    gc.set_threshold(20_000)  # as in the product's own processes


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Orders the files, and leaves out the tests of the kernels' other build. CI runs both."""
    is_checked = os.environ.get("NUMBA_BOUNDSCHECK") == "1"

    def is_wanted(item):
        mark = item.get_closest_marker("boundscheck")
        return not mark or mark.args[0] == is_checked

    def place(item):
        return [not item.nodeid.startswith(folder) for folder in LONGEST_FIRST], item.path

    items[:] = sorted(filter(is_wanted, items), key=place)
    gc.freeze()  # so that no collection of garbage looks through all the imported modules again


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A real `serve` that starts empty and is shared by the tests of a file."""
    running = Server(tmp_path_factory.mktemp("server") / "data")
    yield running
    running.stop()


@pytest.fixture
def start_server(tmp_path):
    """Starts a real `serve`, with these arguments, on a data folder of this test's own."""
    started = []

    def start(*arguments, **environment):
        started.append(Server(tmp_path / "data", *arguments, **environment))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture
def web_server(start_server):
    """One without workers, which starts in a third of the time."""
    return start_server("--no-workers", healthy=False)


@pytest.fixture(scope="session")
def chromium_path():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("HOUGHSITE_REQUIRE_BROWSER") else pytest.skip
        give_up("Chromium is not on the PATH. Install it to run the browser tests.")
    return path


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        give_up = pytest.fail if os.environ.get("HOUGHSITE_REQUIRE_POSTGRES") else pytest.skip
        give_up("PostgreSQL is not installed. Install it to run the tests of several hosts.")
    with Postgres() as running:
        yield running


def _use_real_models(patch):
    patch.setenv("HOUGHSITE_MODELS_DIR", REAL_MODELS_DIR)
    if store.missing():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("The models are not installed. Run `make setup` with a network to fetch them.")
    return store.folder()


@pytest.fixture
def models(monkeypatch):
    """The real models' folder, in use by this process and any that the test starts."""
    return _use_real_models(monkeypatch)


@pytest.fixture(scope="module")
def module_models():
    """The same, from now until the module's last test, for fixtures of that scope."""
    with pytest.MonkeyPatch.context() as patch:
        yield _use_real_models(patch)


@pytest.fixture(scope="session")
def badge_video(tmp_path_factory):
    return footage.write_video(tmp_path_factory.mktemp("footage") / "hall.mp4")


@pytest.fixture(scope="session")
def badge_query(tmp_path_factory):
    return footage.write_query(tmp_path_factory.mktemp("footage") / "badge.png")


@pytest.fixture
def data_dir(transactional_db, settings, tmp_path):
    """An empty database and data folder, for a test that calls the product in this process."""
    settings.DATA_DIR = tmp_path / "data"
    settings.FILE_UPLOAD_TEMP_DIR = settings.DATA_DIR / "tmp"
    prepare_data_folder(settings.DATA_DIR)
    return settings.DATA_DIR


@pytest.fixture
def sign_in(data_dir):
    """Makes a user, and gives a client that is signed in as them and sends JSON."""

    def client_of(name, **fields):
        client = APIClient()
        client.default_format = "json"
        client.force_login(User.objects.create_user(name, **fields))
        return client

    return client_of


@pytest.fixture
def command(data_dir, capsys):
    """Runs a command with --json in this process, and gives what it printed."""

    def run(name, *arguments):
        capsys.readouterr()
        call_command(name, *map(str, arguments), "--json")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def hall(command, badge_video):
    """The badge video, indexed, which starts at noon on 1 March 2024."""
    command("ingest", badge_video, "--camera", "Hall", "--recorded", "2024-03-01T12:00:00")
    return Video.objects.get(name=badge_video.name)


@pytest.fixture
def work():
    """Does every waiting job here, as the clusters would."""

    def run():
        ids = list(Video.objects.values_list("pk", flat=True))
        index_videos(ids)
        index_visits(ids)
        for kind in (SearchJob, Track, Export):
            for job in kind.objects.claimable():
                job.run()

    return run
