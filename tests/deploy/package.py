"""Checks the package as a user gets it: `python -m tests.deploy.package [ENVIRONMENT]`.

Builds the wheel and installs it in a new environment, unless given one that has houghsite already.
It is not among the tests, because a new environment compiles the kernels again.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import requests

from indexing.networks import store
from tests.processes import Server, wait_until

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv") or ROOT / ".uv/bin/uv"
PACKAGES = "houghsite", "frontend", "search", "indexing"
ASSETS = "templates", "static"


class InstalledServer(Server):
    """An environment's own `houghsite`, run from a folder outside the checkout."""

    def __init__(self, environment, folder):
        self.command = environment / "bin/houghsite"
        super().__init__(
            folder / "data",
            "--demo",
            NUMBA_CACHE_DIR=str(folder / "kernels"),
            HOUGHSITE_MODELS_DIR=str(folder / "models"),
            HF_HUB_OFFLINE="1",
            HOUGHSITE_VISITS_WORKERS="1",
            HOUGHSITE_INDEXING_WORKERS="1",  # each worker would compile for itself
            HOUGHSITE_SEARCH_WORKERS="1",
        )

    def start(self, *arguments, **options):
        command = [self.command, *map(str, arguments)]
        folder = self.data_dir.parent
        return subprocess.Popen(command, cwd=folder, env=self.environment, text=True, **options)


def run(*command):
    return subprocess.check_output(command, cwd=ROOT, text=True)


def build(folder):
    """The wheel, made from the sdist. It must hold the product's files and no others."""
    run(UV, "build", "--quiet", "--out-dir", folder)
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    sources = run("git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    wanted = {name for name in sources if name.split("/")[0] in PACKAGES}
    wanted |= {f"houghsite/{name}" for name in sources if name.split("/")[0] in ASSETS}
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == wanted, held ^ wanted
    with tarfile.open(sdist) as archive:
        strays = {name.partition("/")[2] for name in archive.getnames()} - {*sources, "PKG-INFO"}
    assert not strays, strays
    return wheel


def install(wheel, folder):
    """With the locked versions of what the wheel itself asks for, so no development tools."""
    environment, locked = folder / "environment", folder / "locked.txt"
    locked.write_text(run(UV, "export", "--frozen", "--no-emit-project", "--no-hashes"))
    run(UV, "venv", "--quiet", "--python", sys.executable, environment)
    options = "--quiet", "--no-compile-bytecode", "--python", environment, "--constraints", locked
    run(UV, "pip", "install", *options, wheel)
    return environment


def bundle_models(environment, folder):
    """Builds them where the bundle would, from weights that set-up has fetched, and moves them."""
    bundle = folder / "bundle"
    bundle.mkdir()
    for number, model in enumerate(store.MODELS):
        if weights := store.sound_weights(model):
            (bundle / f"{number}.safetensors").symlink_to(weights)
    named = {"HOUGHSITE_MODELS_DIR": str(bundle), "HOUGHSITE_DATA_DIR": str(folder / "unused")}
    command = [environment / "bin/houghsite", "fetch_models"]
    subprocess.check_call(command, cwd=folder, env=os.environ | named)
    assert "Apache License" in (bundle / "LICENCES.txt").read_text()
    bundle.rename(folder / "models")


def check_pages(server):
    with requests.Session() as browser:
        login = f"{server.url}/accounts/login/"
        token = browser.get(login).cookies["csrftoken"]
        account = {"username": "admin", "password": server.admin_password}
        browser.post(login, {**account, "csrfmiddlewaretoken": token})
        for path in ("/", "/searches/", "/tracks/", "/picture/", "/admin/"):
            page = browser.get(server.url + path, allow_redirects=False)
            files = re.findall(r'"(/static/[^"]+)"', page.text)
            assert page.status_code == 200 and files, path
            for file in files:
                assert browser.get(server.url + file, allow_redirects=False).status_code == 200, (
                    file
                )


def check_search(server):
    api = server.api()
    videos = [f"videos/{each['id']}/" for each in api.get("videos/").json()["results"]]
    assert {api.wait(url)["status"] for url in videos} == {"ready"}
    started = api.post("searches/", json=api.get("demo/").json()).json()
    result = api.wait(f"searches/{started['id']}/")
    assert result["coverage"]["searched"] == len(videos), result
    assert len({hit["video"] for hit in result["hits"] if hit["strength"] == "likely"}) > 1
    assert api.get(result["hits"][0]["heat_map"]).headers["Content-Type"] == "image/jpeg"


def check_person_search(server):
    api = server.api()

    def indexed():
        statuses = [each["visits_status"] for each in api.get("videos/").json()["results"]]
        assert "failed" not in statuses
        return set(statuses) == {"ready"}

    wait_until(indexed, "the demo's visits", pause=1)
    demo = api.get("demo/").json()
    started = api.post("searches/", json={**demo, "box": demo["person"]}).json()
    result = api.wait(f"searches/{started['id']}/")
    assert result["query"]["as"] == "person", result
    assert len({hit["video"] for hit in result["hits"] if hit["visit"]}) > 1


def main():
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = (
            Path(sys.argv[1]).resolve() if sys.argv[1:] else install(build(folder), folder)
        )
        bundle_models(environment, folder)
        server = InstalledServer(environment, folder)
        try:
            check_pages(server)
            check_search(server)
            check_person_search(server)
        finally:
            server.stop()
            print(server.log.replace(server.admin_password, "..."))
        assert "Traceback" not in server.log
    print("The installed package serves its pages and finds the demo's emblem and its wearer.")


if __name__ == "__main__":
    main()
