import pytest

from indexing.models import Video
from tests.search.tracks.street import address, film, start


@pytest.fixture(scope="session")
def street_file(tmp_path_factory):
    return film(tmp_path_factory.mktemp("footage") / "street.mp4")


@pytest.fixture(scope="session")
def panning_file(tmp_path_factory):
    return film(tmp_path_factory.mktemp("footage") / "panning.mp4", seconds=6, pans_from=0)


@pytest.fixture
def street(command, street_file):
    command("ingest", street_file, "--recorded", "2024-03-01T12:00:00")
    return Video.objects.get(name=street_file.name)


@pytest.fixture
def track(street, admin_client, work):
    queued = start(admin_client, street).json()
    work()
    done = admin_client.get(address(queued)).json()
    assert done["status"] == "done", done["error"]
    return done
