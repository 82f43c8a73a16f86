"""Trace audits of the IFMA code, which the gate cannot see because Valgrind hides AVX-512."""

import pytest

from ctperf import catalogue
from ctperf.catalogue import rsa
from support.cpu import IFMA, needs_backend
from support.entries import traced_entry

pytestmark = [pytest.mark.deep, needs_backend(IFMA)]


ON_IFMA = [
    *(each for each in rsa.OPERATIONS if each.handles_secrets),
    *(each for each in catalogue.OPERATIONS if each.name == "x25519"),
]


@pytest.mark.parametrize("operation", ON_IFMA, ids=lambda operation: operation.name)
def test_ifma_leaves_one_trace(operation):
    assert traced_entry(operation, "adx").verdict == "clean"
