import os
import shutil

import pytest


@pytest.fixture(scope="session")
def program():
    """Finds a system program. Without it a test is skipped, except in CI."""

    def find(name):
        path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
        if path is None:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"{name} is not installed.")
        return path

    return find
