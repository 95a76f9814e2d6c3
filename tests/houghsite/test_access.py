"""Nothing but signing in, /healthz and shared links answers a stranger."""

import io
import re
import uuid

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import URLResolver, get_resolver
from drf_spectacular.management.commands.spectacular import Command

PUBLIC = {"/healthz", "/time-zones.js", "/accounts/login/", "/admin/login/"}


def routes(patterns, prefix="/"):
    for entry in patterns:
        route = prefix + str(entry.pattern).removeprefix("^").removesuffix("$")
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, route)
        else:
            yield route


def example(route):
    def value(match):
        if "uuid" in match[0] or "{36}" in match[0]:
            return str(uuid.UUID(int=1))
        if "{32}" in match[0]:
            return "1" * 32
        return "indexing" if "app_label" in match[0] else "1"

    return re.sub(r"\(\?P<.*?\)|<.*?>", value, route)


def test_every_address_needs_a_login(data_dir, client):
    urls = {example(route) for route in routes(get_resolver().url_patterns)}
    assert PUBLIC | {"/", "/api/v1/schema/", "/api/v1/videos/1/frames/1/"} <= urls
    for url in {url for url in urls - PUBLIC if "/shared/" not in url}:
        for method in ("GET", "POST", "PATCH", "DELETE"):
            response = client.generic(method, url)
            if response.status_code != 401 and url != "/admin/logout/":
                assert response.status_code == 302, (method, url)
                assert response.url.split("?")[0] in PUBLIC, (method, url)


def test_a_session_cannot_write_without_its_csrf_token(data_dir, admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    assert "page has expired" in client.post("/api/v1/searches/").json()["detail"]


def test_bodies_that_should_not_be_read_are_refused(data_dir, client, admin_client):
    assert client.post("/accounts/login/", {"file": io.BytesIO(bytes(10**6))}).status_code == 413
    chunked = admin_client.post("/api/v1/videos/", headers={"Transfer-Encoding": "chunked"})
    assert chunked.status_code == 411


def test_the_schema_is_valid_and_complete(data_dir, admin_client, tmp_path):
    call_command(Command(), "--validate", "--fail-on-warn", "--file", str(tmp_path / "schema.yml"))
    schema = admin_client.get("/api/v1/schema/", {"format": "json"}).json()
    assert {"/api/v1/videos/", "/api/v1/searches/{id}/"} <= schema["paths"].keys()
    assert "heat_map" in schema["components"]["schemas"]["Hit"]["properties"]


@pytest.mark.django_db
def test_the_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run")
