import pytest

from support.cpu import IFMA, RUNNABLE, or_skipped, running

DISTINCT = [name for name in RUNNABLE if name in ("adx", IFMA, "4x64", "10x25.5")]


@pytest.fixture(params=or_skipped(DISTINCT, also=("adx", IFMA)))
def kernel(request):
    """Run once on each implementation of big integers. Other 64-bit back ends share "4x64"'s."""
    with running(request.param):
        yield
