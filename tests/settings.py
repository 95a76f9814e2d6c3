"""The real settings, on a data folder that lasts for one run of the tests."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="houghsite-tests-")
for name in [name for name in os.environ if name.startswith("HOUGHSITE_")]:
    if name != "HOUGHSITE_REQUIRE_BROWSER":
        del os.environ[name]
os.environ.update(HOUGHSITE_DATA_DIR=_folder.name, DATABASE_URL="")

from houghsite.settings import *  # noqa: E402, F403
from houghsite.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, since indexing threads each open a connection of their own.
DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
