"""The entry point of each supervised process: `python -m houghsite.processes.child ROLE [FD]`.

Each leads a process group of its own. None computes anything before it forks its workers,
because a parent that has used OpenCV's or numba's threads hangs its children.
"""

import os
import sys

from django.core.management import call_command

from houghsite.cli import set_up
from indexing.jobs.processes import end_with_parent

if __name__ == "__main__":
    role = sys.argv[1]
    end_with_parent(role, sys.stdin.fileno())
    if role == "web":
        from houghsite.processes.web import serve_pages

        serve_pages(int(sys.argv[2]))
    else:
        os.environ["Q_CLUSTER_NAME"] = role
        set_up()
        call_command("qcluster")
