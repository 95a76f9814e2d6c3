"""`serve`: the web server and the workers, under one supervisor."""

import os
import secrets
import socket
import struct
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser

from houghsite.processes.supervisor import Cluster, Service, WebServer, say
from indexing.demo.loading import load_demo_once
from indexing.jobs.queues import QUEUES
from indexing.storage import locked

SILENT_SECONDS = 120
STALLED_SECONDS = 900
EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Run the web server and the workers until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load the demo footage, once")
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
        parser.add_argument("--port", type=int, default=8000, help="port to listen on (0: any)")
        parser.add_argument("--no-workers", action="store_true", help="leave all jobs to `work`")

    def handle(
        self, *args: Any, host: str, port: int, demo: bool, no_workers: bool, **options: Any
    ) -> None:
        with Service() as supervisor:
            listener = supervisor.enter_context(_bind(host, port))
            address = f"http://{_allow_host(host)}:{listener.getsockname()[1]}/"
            os.environ["HOUGHSITE_SERVED_AT"] = address  # for the links that workers send
            for queue in [] if no_workers else QUEUES:
                supervisor.add(Cluster(queue))
            with locked("first-run"):  # another host may be starting too
                self._make_first_administrator()
                if demo:
                    load_demo_once()
            supervisor.add(WebServer(listener))
            supervisor.run(lambda: say(f"houghsite is ready at {address}  (Ctrl-C stops it)"))
        say("Stopped.")

    def _make_first_administrator(self) -> None:
        if User.objects.exists():
            return
        password = secrets.token_urlsafe(12)
        User.objects.create_superuser("admin", password=password)
        say(
            "Sign in with this account. Its password is shown only now:\n\n"
            f"    username: admin\n    password: {password}\n\n"
            "The command `changepassword admin` sets another."
        )


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before anything starts, so that a port in use is one clear error."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # Connections inherit this. A sender that vanishes in mid-upload would keep a thread for ever.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", SILENT_SECONDS, 0))
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # and so would a reader that never reads on
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_SECONDS * 1000)
    try:
        listener.bind((host, port))
        listener.listen()  # so that an early request waits for the web server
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
