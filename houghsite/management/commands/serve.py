"""`serve`: the web server and the workers, under one supervisor."""

import logging
import os
import secrets
import signal
import socket
import struct
import time
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, close_old_connections

from houghsite.health import silent_queues
from houghsite.supervisor import Child, Cluster
from indexing import jobs
from indexing.first_run import load_demo_once
from indexing.library import remove_replaced_forests
from indexing.storage import remove_abandoned_files
from indexing.uploads.store import remove_expired_uploads

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5
SWEEP_SECONDS = 600
SILENT_SECONDS = 120
EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Run the web server and the workers until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load the demo footage, once")
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
        parser.add_argument("--port", type=int, default=8000, help="port to listen on (0: any)")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        self.stopping = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._ask_to_stop)
        with ExitStack() as stack:
            listener = stack.enter_context(_bind(host, port))
            name = _allow_host(host)
            children: list[Child] = []

            def supervise(child: Child) -> None:
                children.append(child)
                stack.callback(child.stop)

            for queue in jobs.queues():
                supervise(Cluster(queue))
            self._make_first_administrator()
            if demo:
                load_demo_once()
            supervise(Child("web", listener))
            self._tend(children, f"http://{name}:{listener.getsockname()[1]}/")
        self._say("Stopped.")

    def _ask_to_stop(self, *_signal: object) -> None:
        self.stopping = True

    def _tend(self, children: list[Child], address: str) -> None:
        announced, sweep_due = False, 0.0
        while not self.stopping:
            chores = [*(child.tend for child in children), jobs.free_abandoned]
            if time.monotonic() > sweep_due:
                chores += [remove_abandoned_files, remove_expired_uploads, remove_replaced_forests]
                sweep_due = time.monotonic() + SWEEP_SECONDS
            for chore in chores:
                try:
                    chore()
                except (DatabaseError, OSError) as error:
                    _warn(str(error), minute=int(time.monotonic() // 60))
                    close_old_connections()
            if not announced and not silent_queues():
                self._say(f"houghsite is ready at {address}  (Ctrl-C stops it)")
                announced = True
            time.sleep(TICK_SECONDS)

    def _make_first_administrator(self) -> None:
        if User.objects.exists():
            return
        password = secrets.token_urlsafe(12)
        User.objects.create_superuser("admin", password=password)
        self._say(
            "Sign in with this account. Its password is shown only now:\n\n"
            f"    username: admin\n    password: {password}\n\n"
            "The command `changepassword admin` sets another."
        )

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


@lru_cache(maxsize=16)  # so a lasting fault is logged once a minute, not at every tick
def _warn(fault: str, minute: int) -> None:
    logger.warning("The database or the disk failed: %s", fault)


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before anything starts, so that a port in use is one clear error."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # Connections inherit this. A sender that vanishes in mid-upload would keep a thread for ever.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", SILENT_SECONDS, 0))
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise CommandError(
            f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port."
        ) from error
    return listener


def _allow_host(host: str) -> str:
    """Let the web server answer to the name that it listens on, and return that name."""
    name = socket.gethostname() if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    names = [os.environ.get("HOUGHSITE_ALLOWED_HOSTS"), name]
    os.environ["HOUGHSITE_ALLOWED_HOSTS"] = ",".join(filter(None, names))
    return name
