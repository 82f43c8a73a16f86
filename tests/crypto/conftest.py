import subprocess

import pytest

from ctperf.crypto import backends
from support.cpu import or_skipped
from support.implementations import IMPLEMENTATIONS


@pytest.fixture(params=or_skipped(IMPLEMENTATIONS, also=["adx"]))
def implementation(request):
    """Run the test once on each implementation of the curves."""
    with backends.using(request.param):
        yield request.param


@pytest.fixture
def openssl(tmp_path):
    def run(command, **inputs):
        for name, content in inputs.items():
            (tmp_path / name).write_bytes(content)
        return subprocess.check_output(["openssl", *command.split()], cwd=tmp_path)

    return run
