import re
import uuid

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

PAGES = ["/", "/picture/", "/searches/", "/tracks/"]
MISSING = [
    "/videos/999/",
    f"/tracks/{uuid.UUID(int=1)}/",
    f"/searches/{uuid.UUID(int=1)}/",
    "/nowhere/",
]


@pytest.mark.parametrize("address", PAGES + MISSING[:-1])
def test_a_stranger_is_sent_to_sign_in(client, address):
    assert client.get(address).url == f"/accounts/login/?next={address}"


def test_a_stranger_gets_no_upload_plan(client):
    answer = client.post("/upload-plan/", {"paths": ["a.jpg"]}, "application/json")
    assert answer.status_code == 401


@pytest.mark.parametrize("address", PAGES)
def test_with_no_case_pages_name_the_servers_time_zone(admin_client, settings, address):
    settings.TIME_ZONE = "Asia/Kolkata"
    assert admin_client.get(address).context["zone"] == "Asia/Kolkata"


def make_case(client, name, zone="UTC"):
    return client.post("/api/v1/cases/", {"name": name, "time_zone": zone}).json()["id"]


@pytest.mark.parametrize("address", PAGES)
def test_pages_stay_in_the_last_case_opened_and_name_its_zone(sign_in, address):
    member = sign_in("member")
    first = make_case(member, "Harbour", "Europe/Oslo")
    make_case(member, "Station", "Asia/Tokyo")
    assert "data-zone-name>Asia/Tokyo<" in member.get(address).text
    member.get("/", {"case": first})
    assert "data-zone-name>Europe/Oslo<" in member.get(address).text


def test_a_former_member_sees_nothing_of_the_case(sign_in):
    member, former = sign_in("member"), sign_in("former")
    case = make_case(member, "Harbour")
    member.post(f"/api/v1/cases/{case}/members/", {"username": "former"})
    assert "Harbour" in former.get("/", {"case": case}).text
    member.delete(f"/api/v1/cases/{case}/members/former/")
    for address in PAGES:
        assert former.get(address, {"case": case}).status_code == 404
        assert "Harbour" not in former.get(address).text


def test_more_cases_cost_a_page_no_more_queries(sign_in, django_assert_num_queries):
    member = sign_in("member")
    for number in range(3):
        make_case(member, f"Case {number}")
        with django_assert_num_queries(3):  # the session, the user and their cases
            member.get("/picture/")


def test_a_password_is_changed_only_by_someone_who_knows_it(sign_in):
    member = sign_in("member", password="the old one")
    new = {"new_password1": "a longer new one", "new_password2": "a longer new one"}

    def change(old):
        fields = {"old_password": old, **new}
        return member.post("/accounts/password/", fields, format="multipart", follow=True).text

    assert "entered incorrectly" in change("a guess")
    assert "Your password is changed" in change("the old one")
    assert User.objects.get(username="member").check_password("a longer new one")


@pytest.mark.django_db
def test_being_locked_out_is_explained(client):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        answer = client.post("/accounts/login/", {"username": "member", "password": "wrong"})
    assert "Signing in is paused for 5 minutes" in answer.text


@pytest.mark.parametrize("address", MISSING)
def test_a_dead_link_is_explained(admin_client, address):
    answer = admin_client.get(address)
    assert answer.status_code == 404
    assert "There is nothing at this address" in answer.text


def test_an_expired_form_is_explained():
    answer = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert answer.status_code == 403
    assert "This form has expired" in answer.text


@pytest.mark.django_db
def test_a_wrong_password_is_explained_and_the_name_stays_text(client):
    answer = client.post("/accounts/login/", {"username": '"><b>', "password": "wrong"})
    assert "Please enter a correct username and password" in answer.text
    assert 'value="&quot;&gt;&lt;b&gt;"' in answer.text


def test_no_template_has_an_inline_script_or_style_or_loads_from_elsewhere():
    forbidden = re.compile(r"<style|\sstyle=|\son[a-z]+=|<script(?![^>]*\ssrc=)|https?://")
    folder = settings.ASSETS_DIR / "templates"
    # An exhibit's report is no page of the site. It carries its own styles, to be read without it.
    templates = set(folder.rglob("*.html")) - set(folder.glob("exhibit/*"))
    assert templates
    assert [path.name for path in templates if forbidden.search(path.read_text())] == []
