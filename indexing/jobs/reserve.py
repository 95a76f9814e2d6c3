"""Room that is set aside, because even deleting or revoking must write to the database."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import connection

from indexing.jobs.disk_space import is_for_lack_of_space
from indexing.storage import CHUNK_BYTES, locked

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

RESERVE_BYTES = 16 << 20
SHARE_OF_DISK = 16  # a tiny disk gives up no more than one part in this many
FIRST_RELEASE_BYTES = 128 << 10


def _path() -> Path:
    return settings.DATA_DIR / "tmp" / "reserve"


def fill_reserve() -> None:
    """Only from room to spare, so that it never takes back what has just been released."""
    disk = shutil.disk_usage(settings.DATA_DIR)
    wanted = min(RESERVE_BYTES, disk.total // SHARE_OF_DISK)
    lacking = wanted - (_path().stat().st_size if _path().exists() else 0)
    if lacking > 0 and disk.free > lacking + 2 * wanted:
        with suppress(OSError), locked("reserve"), _path().open("ab") as file:
            while (left := wanted - file.seek(0, os.SEEK_END)) > 0:
                file.write(os.urandom(min(left, CHUNK_BYTES)))  # zeros could be compressed away


def _release(amount: int) -> bool:
    """Says whether there was anything to give up. After the reserve comes the cache."""
    with suppress(OSError):
        if size := _path().stat().st_size:
            os.truncate(_path(), max(size - amount, 0))
            return True
    cache = settings.DATA_DIR / "cache" / "videos"
    had_cache = cache.exists()
    shutil.rmtree(cache, ignore_errors=True)
    return had_cache and not cache.exists()


def using_reserve(write: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Repeats a whole transaction with more and more room. Waiting jobs would take any surplus."""

    @wraps(write)
    def repeat(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        amount = FIRST_RELEASE_BYTES
        while True:
            try:
                return write(*arguments, **options)
            except Exception as error:
                can_repeat = is_for_lack_of_space(error) and not connection.in_atomic_block
                if not (can_repeat and _release(amount)):
                    raise
            amount *= 2

    return repeat
