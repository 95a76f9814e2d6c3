import pytest
from django.contrib.auth.models import User
from django.test import Client

from indexing.cases.services import open_case
from indexing.models import Video
from tests import footage
from tests.search.calls import SEARCHES


@pytest.fixture
def search(hall, admin_client, work):
    def run(**fields):
        response = admin_client.post(SEARCHES, fields)
        assert response.status_code == 201, response.json()
        assert response.json()["coverage"]["searched"] == 0
        work()
        result = admin_client.get(f"{SEARCHES}{response.json()['id']}/").json()
        assert result["status"] == "done", result["error"]
        return result

    return run


@pytest.fixture
def found(search, badge_query):
    with badge_query.open("rb") as image:
        return search(image=image, box=footage.QUERY_BOX)


@pytest.fixture
def yard(hall, command, badge_video):
    """The badge video again, in a second case, where it starts at noon in Tokyo."""
    open_case(None, "Harbour", "Asia/Tokyo")
    when = "2024-03-01T12:00:00"
    command("ingest", badge_video, "--case", "Harbour", "--camera", "Yard", "--recorded", when)
    return Video.objects.get(case__name="Harbour")


@pytest.fixture
def member_of(data_dir):
    """Signs in a new user who belongs to these cases."""

    def sign_in(*cases):
        user = User.objects.create_user(f"member{User.objects.count()}")
        for case in cases:
            case.members.add(user)
        client = Client()
        client.force_login(user)
        return client

    return sign_in
