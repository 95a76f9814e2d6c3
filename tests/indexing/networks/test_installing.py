"""Getting the models, from a hub that the test runs or from a folder, and needing no more."""

import shutil
import socket
import stat
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import skimage.data

from indexing.networks import backbone, detector, sessions, store
from tests.processes import MANAGE, Site, wait_until

PICTURE = skimage.data.astronaut()[::4, ::4]


@pytest.fixture
def weights(models):
    found = {model: store.sound_weights(model) for model in store.MODELS}
    if not all(found.values()):
        pytest.skip(f"These tests need the hub's files, and {models} has only the built ones.")
    for model in store.GRAPHS:
        sessions.session(model)  # builds its graph, if the folder has none
    return found


@pytest.fixture
def folder(weights, tmp_path, monkeypatch):
    """An empty models folder, in use."""
    folder = tmp_path / "models"
    folder.mkdir()
    monkeypatch.setenv("HOUGHSITE_MODELS_DIR", str(folder))
    yield folder
    shutil.rmtree(folder)  # it is large


@pytest.fixture
def hub(weights):
    """Serves the pinned revisions alone. `send(content, stream)` can be replaced."""
    files = {f"/{m.repository}/resolve/{m.revision}/{store.WEIGHTS}": m for m in store.MODELS}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append((self.command, self.path))
            model = files[self.path]
            self.send_response(200)
            self.send_header("X-Repo-Commit", model.revision)
            self.send_header("ETag", f'"{model.sha256}"')
            self.send_header("Content-Length", str(model.size))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            server.send(weights[files[self.path]].read_bytes(), self.wfile)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.send = lambda content, stream: stream.write(content)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def site_using(listener, tmp_path):
    return Site(
        tmp_path / "data",
        HF_ENDPOINT=f"http://127.0.0.1:{listener.getsockname()[1]}",
        HF_HOME=str(tmp_path / "hub"),
        HF_HUB_OFFLINE="0",
        HF_TOKEN="",
        no_proxy="127.0.0.1",
    )


def change_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_a_killed_fetch_and_two_at_once_leave_what_any_host_builds(models, hub, folder, tmp_path):
    site, send, killed = site_using(hub.socket, tmp_path), hub.send, threading.Event()
    hub.send = lambda content, stream: (stream.write(content[:30_000_000]), killed.wait())
    with site.start("fetch_models") as first:
        try:
            wait_until(lambda: any(p.stat().st_size for p in folder.rglob("*.incomplete")), "bytes")
        finally:
            first.kill()
            killed.set()
    assert store.missing()

    hub.send, hub.requests = send, []
    assert [each.wait() for each in [site.start("fetch_models") for _ in "ab"]] == [0, 0]
    assert sum(method == "GET" for method, _ in hub.requests) == len(store.MODELS)
    files = [path for path in folder.rglob("*") if path.is_file()]
    graphs = {model.graph for model in store.GRAPHS}
    assert {path.name for path in files} == {*graphs, store.WEIGHTS, "LICENCES.txt", ".lock"}
    assert all(path.stat().st_mode & stat.S_IROTH for path in files)
    assert all((folder / name).read_bytes() == (models / name).read_bytes() for name in graphs)
    assert all(model.repository in (folder / "LICENCES.txt").read_text() for model in store.MODELS)
    assert not list(site.data_dir.glob("*.sqlite3"))

    hub.requests = []
    site.manage("fetch_models")
    assert hub.requests == []


def test_an_altered_download_is_refused_and_damage_is_mended(models, hub, folder, tmp_path):
    site, send = site_using(hub.socket, tmp_path), hub.send
    for model in store.MODELS:
        shutil.copy(models / model.graph, folder)
    change_a_byte(folder / store.BACKBONE.graph)
    with pytest.raises(store.ModelsUnavailable, match=r"damaged.*fetch_models"):
        backbone.feature_maps([PICTURE])

    hub.send = lambda content, stream: stream.write(content[:-1] + b"?")
    assert "wrong SHA-256" in site.manage("fetch_models", status=1).stderr
    assert not list(folder.rglob(store.WEIGHTS))

    hub.send = send
    site.manage("fetch_models")
    assert backbone.feature_maps([PICTURE])[0].any()


def test_without_the_hub_it_says_what_still_works_and_what_to_do(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        site = site_using(deaf, tmp_path)
        site.environment["HOUGHSITE_MODELS_DIR"] = str(tmp_path / "models")
        complaint = site.manage("fetch_models", status=1).stderr
    assert "could not be downloaded" in complaint and "HOUGHSITE_MODELS_DIR" in complaint
    assert "Traceback" not in complaint and "Retrying" not in complaint


def test_without_the_models_the_networks_say_how_to_get_them():
    assert "fetch_models" in store.missing()
    with pytest.raises(store.ModelsUnavailable, match="not installed"):
        detector.detect(PICTURE)


@pytest.mark.parametrize(
    "layout", ["{owner}/{name}", "{name}", "models--{owner}--{name}/snapshots/{revision}"]
)
def test_a_folder_of_the_hubs_files_is_enough(models, weights, folder, layout):
    for model, path in weights.items():
        assert store.missing()
        owner, name = model.repository.split("/")
        place = folder / layout.format(owner=owner, name=name, revision=model.revision)
        place.mkdir(parents=True)
        (place / store.WEIGHTS).symlink_to(path)
    assert not store.missing()
    assert backbone.feature_maps([PICTURE])[0].any()
    assert store.sound_graph(store.BACKBONE)


def test_the_hubs_files_work_where_their_graph_cannot_be_saved(weights, folder):
    (folder / "resnet.safetensors").symlink_to(weights[store.BACKBONE])
    (folder / store.BACKBONE.graph).mkdir()  # permissions would not stop root
    assert backbone.feature_maps([PICTURE])[0].any()


OFFLINE = """
import os, sys

def refuse(event, arguments):
    assert not event.startswith("socket."), event
    if event == "import":
        assert arguments[0] not in {"huggingface_hub", "onnx"}
        assert arguments[0] != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"

os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.addaudithook(refuse)
import numpy
from indexing.networks import backbone, detector
assert "onnxruntime" not in sys.modules
detector.detect(numpy.zeros((64, 64, 3), "u1"))
backbone.feature_maps(numpy.zeros((1, 64, 64, 3), "u1"))
"""


def test_the_built_files_alone_run_with_no_network_and_no_telemetry(models, folder):
    for model in store.MODELS:
        (folder / model.graph).symlink_to(models / model.graph)
    assert not store.missing()
    subprocess.run([sys.executable, "-c", OFFLINE], cwd=MANAGE.parent, check=True)
