"""The site behind a real nginx, with the configuration in docs/deploy/."""

import base64
import re
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
from requests.adapters import HTTPAdapter

from tests import footage
from tests.processes import Api, Server, search, wait_until

CONFIGURATION = Path(__file__).parents[2] / "docs/deploy/nginx.conf"
SELF_SIGNED = (
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=houghsite "
    "-addext subjectAltName=IP:127.0.0.1 -keyout houghsite.key -out houghsite.crt"
)


def write_configuration(folder, port, upstream):
    text = CONFIGURATION.read_text()
    for old, new in {
        "listen 80": f"listen unix:{folder}/plain",
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8000": upstream,
        "/etc/ssl/private": str(folder),
        "/etc/ssl": str(folder),
    }.items():
        assert old in text
        text = text.replace(old, new)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    main = f"daemon off; pid pid; error_log stderr; events {{}} http {{ {scratch}\n{text} }}"
    (folder / "nginx.conf").write_text(main)


@pytest.fixture(scope="module")
def site(program, tmp_path_factory):
    folder, nginx = tmp_path_factory.mktemp("proxy"), program("nginx")
    subprocess.run([program("openssl"), *SELF_SIGNED.split()], cwd=folder, check=True)
    with ExitStack() as stack:
        with socket.create_server(("127.0.0.1", 0)) as reserved:
            port = reserved.getsockname()[1]
            public = f"https://127.0.0.1:{port}"
            server = Server(folder / "data", HOUGHSITE_URL=public)
            stack.callback(server.stop)
        server.public, server.certificate = public, str(folder / "houghsite.crt")
        write_configuration(folder, port, server.url)
        proxy = stack.enter_context(subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf"]))
        stack.callback(proxy.terminate)
        wait_until(lambda: (folder / "pid").exists() or proxy.poll() is not None, "nginx")
        assert proxy.poll() is None
        yield server


def connect(session, site, source="127.0.0.1"):
    adapter = HTTPAdapter()
    adapter.init_poolmanager(1, 1, source_address=(source, 0))
    session.mount("https://", adapter)
    session.verify, session.trust_env = site.certificate, False
    return session


def sign_in(site, name, password, source="127.0.0.1", **headers):
    login = f"{site.public}/accounts/login/"
    with connect(requests.Session(), site, source) as browser:
        token = browser.get(login).cookies["csrftoken"]
        form = {"username": name, "password": password, "csrfmiddlewaretoken": token}
        headers = {"Origin": site.public, **headers}
        return browser.post(login, form, headers=headers, allow_redirects=False)


def test_signing_in_is_over_tls_only(site):
    answer = sign_in(site, "admin", site.admin_password)
    assert {cookie.name for cookie in answer.cookies if cookie.secure} == {"sessionid", "csrftoken"}
    assert "max-age=31536000" in answer.headers["Strict-Transport-Security"]
    forged = sign_in(site, "admin", site.admin_password, Origin="https://stranger.example")
    assert forged.status_code == 403
    direct = requests.get(f"{site.url}/accounts/login/", allow_redirects=False)
    assert direct.headers["Location"] == f"{site.public}/accounts/login/"


def test_a_lock_out_goes_by_the_real_address_of_the_client(site):
    password = site.add_user("guessed")
    for number in range(5):
        sign_in(site, "guessed", "wrong", "127.0.0.2", **{"X-Forwarded-For": f"192.0.2.{number}"})
    assert sign_in(site, "guessed", password, "127.0.0.2").status_code == 429
    assert sign_in(site, "guessed", password, "127.0.0.3").status_code == 302


def test_footage_is_uploaded_in_parts_and_searched(site, badge_video, badge_query):
    token = site.api().headers["Authorization"].split()[1]
    padding = 8 * 2**20  # far more than nginx takes by default
    content = badge_video.read_bytes() + padding.to_bytes(4) + b"free" + bytes(padding - 8)
    with connect(Api(f"{site.public}/api/v1/", token), site) as api:
        name = base64.b64encode(b"hall.mp4").decode()
        about = {"Upload-Length": str(len(content)), "Upload-Metadata": f"filename {name}"}
        begun = api.post("uploads/", headers=about)
        address = begun.headers["Location"]
        assert address.startswith(site.public)
        for end in (len(content) // 2, len(content)):
            offset = api.head(address).headers["Upload-Offset"]
            headers = {"Upload-Offset": offset, "Content-Type": "application/offset+octet-stream"}
            api.patch(address, content[int(offset) : end], headers=headers).raise_for_status()
        video = api.post("videos/", json={"upload": [begun.json()["id"]]}).json()
        assert api.wait(f"videos/{video['id']}/")["status"] == "ready"

        result = search(api, badge_query)
        assert footage.appearances(result["hits"][:2]) == [2, 8]
        assert set(re.findall(r"https?://[^/]+", str([video, result]))) == {site.public}
        part = api.get(result["hits"][0]["heat_map"], headers={"Range": "bytes=10-19"})
        assert (part.status_code, len(part.content)) == (206, 10)
