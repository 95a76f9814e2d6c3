"""On the PYTHONPATH of the product's processes, this makes the opening of chosen files go wrong.

A file in the folder FAULTS, named like the victim, holds a fault and the end of the path of the
module that must be on the stack. Each fault adds a line to the log beside it. PRETENDED_HOST
gives the process another machine's name.
"""

import ctypes
import os
import resource
import socket
import sys
import time
import traceback
from pathlib import Path

FOLDER = Path(os.environ["FAULTS"])
if "PRETENDED_HOST" in os.environ:
    socket.gethostname = lambda: os.environ["PRETENDED_HOST"]


def _on_event(event, arguments):
    if event != "open" or not any(part in str(arguments[0]) for part in ("/originals/", "/index/")):
        return
    order = FOLDER / Path(arguments[0]).name
    try:
        fault, module = order.read_text().split()
    except (OSError, ValueError):
        return
    if not any(
        frame.f_code.co_filename.endswith(module) for frame, _ in traceback.walk_stack(None)
    ):
        return
    with order.with_suffix(".log").open("a") as log:
        print(os.getpid(), file=log)
    if fault == "crash":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    while fault == "hang" and order.exists():  # other threads go on, the heartbeat among them
        time.sleep(0.02)


sys.addaudithook(_on_event)
