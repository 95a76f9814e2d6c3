"""The entry point of each supervised process: `python -m houghsite.processes.child ROLE [FD]`.

Each leads a process group of its own. None computes anything before it forks its workers,
because a parent that has used OpenCV's or numba's threads hangs its children.
"""

import os
import sys
from typing import Any

from django.conf import settings
from django.core.management import call_command

from houghsite.cli import set_up
from indexing.engine.open_files import raise_open_file_limit
from indexing.jobs.processes import end_with_parent


def _serve_pages(listener: int) -> None:
    from gunicorn.app.base import BaseApplication

    from houghsite.wsgi import application

    class Server(BaseApplication):
        def load_config(self) -> None:
            options = {
                "bind": f"fd://{listener}",
                "worker_class": "gthread",
                "workers": 2,
                "threads": 8,
                "forwarded_allow_ips": "",  # the settings say which proxies to believe
                "loglevel": "warning",
                "control_socket_disable": True,
                "post_worker_init": _load_views,
            }
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    # An upload of stills keeps all its files open until it ends.
    raise_open_file_limit(2 * (settings.DATA_UPLOAD_MAX_NUMBER_FILES or 0))
    Server().run()


def _load_views(_worker: object) -> None:
    """Import now what the first request would otherwise wait for."""
    import houghsite.urls  # noqa: F401


if __name__ == "__main__":
    role = sys.argv[1]
    end_with_parent(role, sys.stdin.fileno())
    if role == "web":
        _serve_pages(int(sys.argv[2]))
    else:
        os.environ["Q_CLUSTER_NAME"] = role
        set_up()
        call_command("qcluster")
