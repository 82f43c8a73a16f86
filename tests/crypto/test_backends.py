import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ctperf import InvalidInput
from ctperf.crypto import backends
from ctperf.reference.limbs import F25519
from ctperf.toolchain import host
from support.suites import LAYOUTS


def started_with(name):
    script = "from ctperf.crypto import backends; print(backends.current())"
    environment = {**os.environ, "CTPERF_BACKEND": name}
    return subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )


def test_every_back_end_that_can_run_is_available():
    assert set(backends.names()) <= set(LAYOUTS), "a new back end needs its layout in LAYOUTS"
    has_adx = {"adx", "avx2", "bmi2"} <= set(host.features())
    assert set(backends.available()) >= {*F25519, *["adx"] * has_adx}


def test_using_restores_the_choice_after_an_error():
    with backends.using("5x51"):
        with pytest.raises(KeyError, match=r"10x25\.5"), backends.using("10x25.5"):
            raise KeyError(backends.current())
        assert backends.current() == "5x51"


def test_the_environment_chooses():
    assert started_with("10x25.5").stdout == "10x25.5\n"
    assert started_with("").stdout.strip() in backends.available()
    refused = started_with("6x43")
    assert refused.returncode != 0
    assert "CTPERF_BACKEND: unknown back end '6x43'; choose from " in refused.stderr


def test_a_refused_name_changes_nothing():
    before = backends.current()
    with pytest.raises(InvalidInput, match=r"unknown back end 'avx'; choose from .*5x51"):
        backends.select("avx")
    with pytest.raises(TypeError, match="name must be str"):
        backends.select(0)
    assert backends.current() == before


def test_a_back_end_that_the_processor_lacks(monkeypatch):
    without_adx = SimpleNamespace(ctp_backend_select=bool, ctp_backend_available=bool)
    monkeypatch.setattr(backends, "lib", without_adx)
    with pytest.raises(InvalidInput, match=r"'adx' is not available .* choose from 4x64"):
        backends.select("adx")
