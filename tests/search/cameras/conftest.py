import pytest
from django.contrib.auth.models import User

from indexing.cases.services import open_case


@pytest.fixture
def case(db):
    return open_case(User.objects.create_user("ada"), "Heron", "Europe/London")


@pytest.fixture
def get(case, client):
    client.force_login(case.members.get())

    def ask(path, status=200, **query):
        answer = client.get(f"/api/v1/{path}/", query)
        assert answer.status_code == status, answer.content
        return answer.json()

    return ask
