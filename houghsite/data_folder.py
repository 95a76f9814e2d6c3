"""Makes the one folder that holds all state, and the secret key inside it."""

import os
import secrets
import tempfile
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
from platformdirs import user_cache_path


def prepare_data_folder(folder: Path) -> str:
    """Create what is missing, for its owner's eyes only, and return the secret key."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("originals", "index", "cache", "queries", "tmp"):
            (folder / name).mkdir(mode=0o700, exist_ok=True)
        return _secret_key(folder / "secret-key")
    except OSError as error:
        raise ImproperlyConfigured(
            f"cannot use {folder} as the data folder: {error.strerror}. "
            "Set HOUGHSITE_DATA_DIR to a folder that you can write to."
        ) from error


def find_room_for_kernels(folder: Path) -> None:
    """numba will not start without a cache to write. On a read-only system, only `folder` is."""
    usual = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("houghsite"))
    try:
        usual.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=usual).close()
    except OSError:
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "cache" / "kernels")


def _secret_key(path: Path) -> str:
    path.touch(mode=0o600)
    # Processes that start together must agree, or the workers would drop each other's messages.
    with path.open("r+") as file:
        locks.lock(file, locks.LOCK_EX)
        key = file.read().strip()
        if not key:
            key = secrets.token_urlsafe(50)
            file.write(key)
        return key
