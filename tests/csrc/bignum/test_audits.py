"""The gate runs under Valgrind, which hides AVX-512. The tracer sees the code that really runs."""

import pytest

from ctperf import catalogue
from ctperf.catalogue import rsa
from support.entries import traced_entry

pytestmark = pytest.mark.deep


ON_IFMA = [
    *(each for each in rsa.OPERATIONS if each.handles_secrets),
    *(each for each in catalogue.OPERATIONS if each.name == "x25519"),
]


@pytest.mark.parametrize("operation", ON_IFMA, ids=lambda operation: operation.name)
def test_the_default_back_end_leaves_one_trace(operation):
    assert traced_entry(operation, catalogue.default_backend()).verdict == "clean"
