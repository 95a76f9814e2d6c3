import os
import subprocess
import sys
from importlib.metadata import version

import pytest


@pytest.mark.parametrize("word", ["version", "--version"])
def test_the_version_is_houghsites_own(word, tmp_path):
    environment = os.environ | {"HOUGHSITE_DATA_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-m", "houghsite", word], env=environment)
    assert printed.decode().strip() == version("houghsite")
