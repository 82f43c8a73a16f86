"""Importing ctperf."""

import subprocess
import sys


def test_import_loads_nothing_heavy():
    script = "import sys, ctperf; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.startswith("ctperf")] == ["ctperf.errors", "ctperf"]
    assert not {"numpy", "matplotlib", "sage", "unicorn", "cffi"} & set(loaded)
