import re
import uuid

import pytest
from django.conf import settings
from django.test import Client

PAGES = ["/", "/picture/", "/searches/"]
MISSING = ["/videos/999/", f"/searches/{uuid.uuid4()}/", "/nowhere/"]


@pytest.mark.parametrize("address", PAGES + MISSING[:2])
def test_a_stranger_is_sent_to_sign_in(client, address):
    assert client.get(address).url == f"/accounts/login/?next={address}"


def test_a_stranger_gets_no_upload_plan(client):
    answer = client.post("/upload-plan/", {"paths": ["a.jpg"]}, "application/json")
    assert answer.status_code == 401


@pytest.mark.parametrize("address", PAGES)
def test_pages_name_the_servers_time_zone(admin_client, settings, address):
    settings.TIME_ZONE = "Asia/Kolkata"
    assert "Times are in Asia/Kolkata" in admin_client.get(address).text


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
    templates = list((settings.ASSETS_DIR / "templates").rglob("*.html"))
    assert templates
    assert [path.name for path in templates if forbidden.search(path.read_text())] == []
