import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

PROGRAM = """
import os, resource
from handiwork.cli.common import configure
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1000))
configure(serving=True)
print(len([open(os.devnull, "rb") for _ in range(900)]))
"""


def test_a_server_can_open_more_files_than_a_process_starts_with():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM]).strip() == b"900"
