"""The content policy, and what HOUGHSITE_URL switches on."""

from ipaddress import ip_network

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpResponse
from django.test import Client

from houghsite.web.https import https_settings
from houghsite.web.middleware import believe_only_proxies
from tests.processes import Site


def test_every_kind_of_response_carries_a_strict_policy(data_dir, monkeypatch):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    monkeypatch.setattr("houghsite.web.health.is_disk_full", lambda: 1 / 0)
    pages = ["/", "/accounts/login/", "/admin/login/", "/shared/x/", "/static/img/mark.svg"]
    responses = [
        *map(client.get, [*pages, "/nothing/", "/api/v1/videos/", "/healthz"]),
        client.post("/accounts/login/"),
        client.get("/", headers={"Host": "stranger.example"}),
    ]
    assert {each.status_code for each in responses} == {200, 302, 400, 401, 403, 404, 500}
    for response in responses:
        rules = [rule.split() for rule in response["Content-Security-Policy"].split(";")]
        assert ["default-src", "'none'"] in rules
        assert {source for _, *sources in rules for source in sources} == {"'self'", "'none'"}


def test_the_public_address_alone_makes_the_deployment_check_clean(tmp_path):
    check = "check", "--deploy", "--fail-level", "WARNING"
    assert "security.W" in Site(tmp_path).manage(*check, status=1).stderr
    public = Site(tmp_path, HOUGHSITE_URL="https://houghsite.example.org")
    assert "no issues (0 silenced)" in public.manage(*check).stdout


@pytest.mark.parametrize(
    "url", ["http://a.example", "a.example", "https://", "https://a.example/b", "https://a:port"]
)
def test_a_bad_public_address_is_refused(url):
    with pytest.raises(ImproperlyConfigured, match="HOUGHSITE_URL"):
        https_settings(url, [])


def test_the_origin_is_written_as_browsers_write_it():
    made = https_settings("https://A.example:443/", [])
    assert made["CSRF_TRUSTED_ORIGINS"] == ["https://a.example"]


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "client", "scheme"),
    [
        ([], "127.0.0.1", "192.0.2.7", "127.0.0.1", "http"),
        (["127.0.0.1"], "192.0.2.1", "192.0.2.7", "192.0.2.1", "http"),
        (["127.0.0.1"], "127.0.0.1", "192.0.2.9, 192.0.2.7", "192.0.2.7", "https"),
        (["192.0.2.0/30"], "::ffff:192.0.2.1", "192.0.2.7", "192.0.2.7", "https"),
        (["127.0.0.1"], "127.0.0.1", "unknown", "127.0.0.1", "https"),
    ],
)
def test_only_a_proxy_is_believed(rf, settings, proxies, peer, forwarded, client, scheme):
    settings.PROXIES = [ip_network(proxy) for proxy in proxies]
    settings.SECURE_PROXY_SSL_HEADER = "HTTP_X_FORWARDED_PROTO", "https"
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    request = rf.get("/", REMOTE_ADDR=peer, headers=headers)
    believe_only_proxies(lambda _: HttpResponse())(request)
    assert (request.META["REMOTE_ADDR"], request.scheme) == (client, scheme)


def test_the_web_server_believes_no_proxy_by_default(web_server):
    headers = {
        "Upload-Length": "9",
        "Upload-Metadata": "filename YQ==",
        "X-Forwarded-Proto": "https",
    }
    address = web_server.api().post("uploads/", headers=headers).headers["Location"]
    assert address.startswith("http://")
    web_server.api().delete(address).raise_for_status()
