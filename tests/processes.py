"""Drives the product as its users do: by its commands, and over HTTP."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urljoin

import psycopg
import requests

from tests import footage

MANAGE = Path(__file__).parent.parent / "manage.py"
DATABASE = "houghsite.sqlite3"
PATIENCE = 240  # seconds; only a test that fails waits so long


def wait_until(condition, what, pause=None):
    """Unless given a pause, it asks less often as time passes, since asking costs work too."""
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < PATIENCE, f"gave up waiting for {what}"
        time.sleep(min(max(waited / 10, 0.1), 0.5) if pause is None else pause)
    return result


class Site:
    """A data folder, and commands that run on it in processes of their own."""

    def __init__(self, data_dir, launcher=(), **environment):
        self.launcher = launcher
        self.data_dir = Path(data_dir)
        self.environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "houghsite.settings",
            "HOUGHSITE_DATA_DIR": str(data_dir),
            **environment,
        }

    def start(self, *arguments, **options):
        command = [*self.launcher, sys.executable, str(MANAGE), *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, text=True, **options)

    def manage(self, *arguments, status=0):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)


class Server(Site):
    """A real `serve`, with its web server and its django-q2 clusters."""

    def __init__(self, data_dir, *arguments, healthy=True, **environment):
        super().__init__(data_dir, **environment)
        self._must_be_healthy = healthy
        self._clients = {}
        self._log = self.data_dir.with_name(f"{self.data_dir.name}.log")
        with self._log.open("w") as log:
            self.process = self.start("serve", "--port", 0, *arguments, stdout=log, stderr=log)
        try:
            self.url = wait_until(self._address, "the server")
        except BaseException:
            self.stop()
            raise
        password = re.search(r"password: (\S+)", self.log)
        self.admin_password = password and password[1]

    @property
    def log(self):
        return self._log.read_text()

    def _address(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"ready at (http://\S+)/", self.log)
        if found and self._answers(found[1]):
            return found[1]
        return None

    def _answers(self, url):
        try:
            return requests.get(f"{url}/healthz").ok or not self._must_be_healthy
        except requests.ConnectionError:
            return False

    def add_user(self, name):
        """Make an ordinary user, and return the password."""
        password = f"{name}-password-1"
        code = f"User.objects.create_user({name!r}, password={password!r})"
        self.manage("shell", "-c", code)
        return password

    def api(self, name="admin"):
        if name not in self._clients:
            token = self.manage("drf_create_token", name).stdout.split()[2]
            self._clients[name] = Api(f"{self.url}/api/v1/", token)
        return self._clients[name]

    def stop(self, by=signal.SIGTERM):
        for client in self._clients.values():
            client.close()
        self.process.send_signal(by)
        return self.process.wait(PATIENCE)


class Workers(Site):
    """A real `work`, as on a further host."""

    def __init__(self, data_dir, *queues, **environment):
        super().__init__(data_dir, **environment)
        self.process = self.start("work", *queues, stdout=subprocess.PIPE)
        self._is_ready = False

    def wait_until_ready(self):
        self._is_ready = self._is_ready or any("are ready" in line for line in self.process.stdout)
        assert self._is_ready

    def stop(self, by=signal.SIGTERM):
        self.process.send_signal(by)
        self.process.wait(PATIENCE)
        self.process.stdout.close()


class Api(requests.Session):
    """Takes addresses relative to /api/v1/, or whole ones."""

    def __init__(self, base, token):
        super().__init__()
        self.base = base
        self.headers["Authorization"] = f"Token {token}"

    def request(self, method, url, **options):
        return super().request(method, urljoin(self.base, url), **{"timeout": PATIENCE, **options})

    def wait(self, url):
        """The video or search, once its status is final."""

        def ended():
            body = self.get(url).json()
            return body if body["status"] in ("ready", "done", "failed") else None

        return wait_until(ended, url)


def processes():
    """Each live process's parent, group, niceness and command."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,pgid=,nice=,stat=,args="])
    rows = (line.split(maxsplit=5) for line in listing.decode(errors="replace").splitlines())
    return {int(r[0]): (int(r[1]), int(r[2]), r[3], r[-1]) for r in rows if r[4][0] != "Z"}


def groups(server):
    """The process group of each of the server's children, by role."""
    return {
        command.split("houghsite.processes.child ")[1].split()[0]: pid
        for pid, (parent, _, _, command) in processes().items()
        if parent == server.process.pid and "houghsite.processes.child " in command
    }


def members(*wanted):
    return [pid for pid, (_, group, _, _) in processes().items() if group in wanted]


def sql(site, statement):
    if url := site.environment.get("DATABASE_URL"):
        with psycopg.connect(url) as db:
            return db.execute(statement).fetchall()
    with closing(sqlite3.connect(site.data_dir / DATABASE, timeout=20)) as db, db:
        return db.execute(statement).fetchall()


def add(api, path, **fields):
    response = api.post("videos/", data=fields, files={"file": (path.name, path.read_bytes())})
    assert response.status_code == 201, response.text
    return f"videos/{response.json()['id']}/"


def search(api, query):
    files = {"image": query.read_bytes()}
    started = api.post("searches/", data={"box": footage.QUERY_BOX}, files=files).json()
    result = api.wait(f"searches/{started['id']}/")
    assert result["status"] == "done", result["error"]
    return result
