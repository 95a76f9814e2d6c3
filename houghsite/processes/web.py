"""The web server: gunicorn, with a thread for each connection that is in use.

A thread that waits for a slow reader costs next to nothing. What is scarce is the database
connection, which `houghsite.web.handler` holds only while a view runs.
"""

import socket
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from gunicorn.app.base import BaseApplication
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

from houghsite.wsgi import application
from indexing.engine.open_files import raise_open_file_limit

PROCESSES = 2
THREADS = 1000  # at most, in each process. They start as they are needed.


class WebWorker(ThreadWorker):
    def handle(self, conn: TConn) -> Any:
        """Wait here for a client to hang up. gunicorn would, with all other clients waiting too."""
        if not (is_kept := super().handle(conn)):
            with suppress(OSError):
                close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return is_kept

    def handle_request(self, req: Any, conn: TConn) -> bool:
        with suppress(TimeoutError):  # a reader that stalled for good is not a fault of ours
            return super().handle_request(req, conn)
        return False


class Gunicorn(BaseApplication):
    def __init__(self, listener: int) -> None:
        self._listener = listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener}",
            "worker_class": WebWorker,
            "workers": PROCESSES,
            "threads": THREADS,
            "worker_connections": 2 * THREADS,  # with those that are idle between requests
            # Seconds. A request that is sent just as its idle connection is closed is lost.
            "keepalive": 75,
            "forwarded_allow_ips": "",  # the settings say which proxies to believe
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return application


def serve_pages(listener: int) -> None:
    # An upload of stills keeps all its files open until it ends.
    raise_open_file_limit(2 * (settings.DATA_UPLOAD_MAX_NUMBER_FILES or 0) + 4 * THREADS)
    import_module(settings.ROOT_URLCONF)  # once for all processes, and not on the first request
    Gunicorn(listener).run()
