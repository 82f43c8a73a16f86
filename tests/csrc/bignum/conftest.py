import pytest

from support.paths import PATHS, running


@pytest.fixture(params=[name for name in PATHS if name.startswith(("adx", "4x64", "10x25"))])
def kernel(request):
    """One back end for each body of code: the other 64-bit ones run that of "4x64"."""
    with running(request.param):
        yield
