"""Recognises a full disk, which is nobody's fault and passes."""

import errno
import shutil
import sqlite3

from django.conf import settings

DISK_FULL = "The server's disk is full."
WAITING_FOR_SPACE = f"{DISK_FULL} The work resumes by itself when there is room."
LEAST_FREE_BYTES = 1 << 20

_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# SQLite says "full" for only some of the writes that find no room.
_SQLITE_CODES = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE}
_POSTGRESQL_STATE = "53100"


def is_for_lack_of_space(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, came of a full disk or quota."""
    return error is not None and (
        getattr(error, "errno", None) in _ERRNOS
        or getattr(error, "sqlite_errorcode", None) in _SQLITE_CODES
        or getattr(error, "sqlstate", None) == _POSTGRESQL_STATE
        or is_for_lack_of_space(error.__cause__ or error.__context__)
    )


def is_disk_full() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free < LEAST_FREE_BYTES
