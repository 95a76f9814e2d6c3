"""The real settings, on a data folder that lasts for one run of the tests."""

import os
import tempfile

from indexing.networks import store

# Only tests that ask for the `models` fixture have them. xdist's workers inherit the real folder.
REAL_MODELS_DIR = os.environ.setdefault("TEST_MODELS_DIR", str(store.folder()))

_folder = tempfile.TemporaryDirectory(prefix="houghsite-tests-")
for name in [name for name in os.environ if name.startswith("HOUGHSITE_")]:
    if not name.startswith("HOUGHSITE_REQUIRE_"):
        del os.environ[name]
os.environ.update(HOUGHSITE_DATA_DIR=_folder.name, DATABASE_URL=os.getenv("TEST_DATABASE_URL", ""))
os.environ["HOUGHSITE_MODELS_DIR"] = f"{_folder.name}/no-models"
os.environ["HOUGHSITE_READ_CLOCKS"] = "0"  # likewise, only tests that are about clocks read them

from houghsite.settings import *  # noqa: E402, F403
from houghsite.settings import DATA_DIR, DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file, since indexing threads each open a connection of their own.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
os.environ["DATABASE_URL"] = ""  # the processes that tests start have databases of their own
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file
