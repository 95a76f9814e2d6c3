"""What other programs, and other hosts, expect of the site."""

import os
import socket

import pytest
from django.core.exceptions import ImproperlyConfigured

from houghsite.data_folder import find_room_for_kernels
from houghsite.hosts import check_host
from indexing.api.uploads import BYTES


def test_a_tus_client_may_send_chunks_under_another_method(web_server):
    api = web_server.api()
    announced = {"Upload-Length": "6", "Upload-Metadata": "filename YS5tcDQ="}
    url = api.post("uploads/", headers=announced).headers["Location"]

    def send(method, offset=0, chunks=(), kind=BYTES):
        headers = {"X-HTTP-Method-Override": method, "Upload-Offset": str(offset)}
        return api.post(url, data=iter(chunks), headers={**headers, "Content-Type": kind})

    assert send("PATCH", 0, [b"ab", b"cd"]).headers["Upload-Offset"] == "4"
    assert send("PATCH", 4, [b"too long"]).status_code == 413
    assert send("PATCH", 4, [b"ef"], "text/plain").status_code == 415
    assert send("HEAD").headers["Upload-Offset"] == "4"
    assert send("DELETE").status_code == 204
    assert api.post("videos/", data=iter([b"ab"])).status_code == 411


def test_the_schema_lists_the_errors_that_calls_give(sign_in, client):
    api = sign_in("ann")
    paths = api.get("/api/v1/schema/?format=json").json()["paths"]
    for path, method, answer in [
        ("/api/v1/cases/", "post", api.post("/api/v1/cases/")),
        ("/api/v1/cases/", "get", client.get("/api/v1/cases/")),
        ("/api/v1/uploads/", "post", api.post("/api/v1/uploads/", HTTP_TUS_RESUMABLE="0.2")),
        ("/api/v1/videos/{id}/", "get", missing := api.get("/api/v1/videos/7/")),
    ]:
        assert answer.status_code >= 400
        assert "content" in paths[path][method]["responses"][str(answer.status_code)]
    assert "not in your cases" in missing.json()["detail"]


def test_workers_on_another_host_refuse_sqlite(data_dir, settings, monkeypatch):
    def run(host, command):
        monkeypatch.setattr(socket, "gethostname", lambda: host)
        check_host(command)

    monkeypatch.setitem(settings.DATABASES["default"], "ENGINE", "django.db.backends.sqlite3")
    run("north", "ingest")
    run("north", "work")
    with pytest.raises(ImproperlyConfigured, match=r"SQLite.*north.*DATABASE_URL"):
        run("south", "work")
    run("south", "serve")  # the site has moved
    run("south", "work")
    monkeypatch.setitem(settings.DATABASES["default"], "ENGINE", "houghsite.postgresql")
    run("north", "work")


def test_kernels_go_to_the_data_folder_if_nowhere_else_can_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # which stops root too
    for named, used in [("usual", "usual"), ("file/usual", "data/cache/kernels")]:
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / named))
        find_room_for_kernels(tmp_path / "data")
        assert os.environ["NUMBA_CACHE_DIR"] == str(tmp_path / used)
