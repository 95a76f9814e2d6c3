"""Finds the pictures that crash or hang the decoder, by reading them in a process of their own."""

import faulthandler
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from indexing.media.picture_contents import picture_contents
from indexing.media.pictures import picture_metadata, read_picture

_TRIES = 2  # one death could be someone's kill
_AT_ONCE = 500


def pictures_that_crash(
    paths: Iterable[Path], seconds: float, on_read: Callable[[], None]
) -> set[Path]:
    """Those that end the process, or take more than `seconds`, each time they are read."""
    waiting, deaths = deque(paths), Counter[Path]()
    while waiting:
        command = [sys.executable, "-P", "-m", __name__, str(seconds)]
        command += map(str, islice(waiting, _AT_ONCE))
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as probe:
            for _line in probe.stdout or ():
                waiting.popleft()
                on_read()
        on_read()
        if probe.returncode and waiting:
            deaths[waiting[0]] += 1
            if deaths[waiting[0]] >= _TRIES:
                waiting.popleft()
    return {path for path, count in deaths.items() if count >= _TRIES}


if __name__ == "__main__":
    for name in sys.argv[2:]:
        faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
        for read in (picture_metadata, picture_contents, read_picture):
            with suppress(Exception):  # the job itself can report these
                read(Path(name))
        print(flush=True)
