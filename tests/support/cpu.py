"""What this CPU can run. A test that it cannot run is skipped visibly, never left out or passed.

CI allows these skips and no others, since no package can supply a CPU feature.
"""

from contextlib import contextmanager

import pytest

from ctperf._core import lib
from ctperf._params.backends import BACKENDS
from ctperf.crypto import backends
from ctperf.toolchain import host

LACKS = "this CPU lacks"
IFMA = "adx-ifma"  # "adx" with AVX-512 IFMA allowed. In these tests, plain "adx" keeps to MULX.


def _missing(features):
    return sorted(set(filter(None, features)).difference(host.features()))


def _features(backend):
    if backend == IFMA:
        return [*_features("adx"), "avx512ifma", "avx512vl"]
    return [feature.lower() for feature in BACKENDS[backend].features]


def needs_cpu(*features):
    """A mark that skips the test unless the CPU has these features, by Linux's names."""
    missing = _missing(features)
    return pytest.mark.skipif(bool(missing), reason=f"{LACKS} {', '.join(missing)}")


def needs_backend(name):
    """A mark that skips the test unless the CPU has the features that this back end needs."""
    return needs_cpu(*_features(name))


def or_skipped(names, *, also=("adx", "avx2")):
    """Test parameters: these back ends, and a skip for each of `also` that the CPU cannot run."""
    absent = [name for name in also if _missing(_features(name))]
    return [pytest.param(name, marks=needs_backend(name)) for name in (*names, *absent)]


RUNNABLE = list(backends.available())
if "adx" in RUNNABLE and not _missing(_features(IFMA)):
    RUNNABLE.append(IFMA)


@contextmanager
def running(choice):
    """Use one of RUNNABLE. Yields the name of the back end."""
    name = choice.removesuffix("-ifma")
    lib.ctp_backend_allow_ifma(choice == IFMA)
    try:
        with backends.using(name):
            yield name
    finally:
        lib.ctp_backend_allow_ifma(1)
