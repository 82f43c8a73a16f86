"""Rules for the whole suite: seeded Hypothesis, missing programs, and no skips in CI."""

import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from support.paths import PATHS, running

settings.register_profile(
    "ctperf", deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("ctperf")


@pytest.fixture(autouse=True, scope="module")
def collect_in_this_thread():
    """Sage crashes once another thread has freed its objects, and xdist always has one."""
    gc.set_threshold(0)
    yield
    gc.collect()
    gc.freeze()  # Sage's million objects need not be searched again.


@pytest.fixture(autouse=True)
def collect_the_young():
    yield
    gc.collect(0)


@pytest.fixture(params=PATHS)
def backend(request):
    """Run the test once on each back end of this machine."""
    with running(request.param) as name:
        yield name


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")


@pytest.hookimpl(hookwrapper=True)  # the form that `make test-lowest` can load
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if report.skipped and os.environ.get("CTPERF_NO_SKIPS"):
        reason = report.longrepr[2]
        # The published vectors are the one thing that CI cannot install.
        if "CTPERF_CONFORMANCE" not in reason:
            report.outcome = "failed"
            report.longrepr = f"CI allows no skips. {reason}"
