"""An entry that failed early would leave most of its operation unaudited."""

from random import Random

import pytest

from ctperf._core import lib
from ctperf.catalogue import rsa
from ctperf.reference._sage import ZZ

OPERATIONS = {operation.name: operation for operation in rsa.OPERATIONS}


@pytest.mark.parametrize("name", [name for name in OPERATIONS if "rsa" in name or "rfc" in name])
def test_every_secret_gets_to_the_end(name):
    operation, rng = OPERATIONS[name], Random(0)
    if name == "pbrsa_verify":
        assert operation.run(b"") == b"\1"
        return
    signs = "ctp_rsa_private" in operation.covers
    others = (rng.randbytes(operation.secret_bytes) for _ in range(20))
    for secret in (operation.fixed["zeros"], operation.fixed["ones"], *others):
        assert operation.run(secret)[0] == (lib.CTP_RSA_FAULT if signs else lib.CTP_RSA_OK)
    if signs:
        assert operation.run(operation.fixed["key"])[0] == lib.CTP_RSA_OK


def test_the_primes_are_safe():
    assert all(ZZ(p).is_pseudoprime() and ZZ(p // 2).is_pseudoprime() for p in (rsa.P, rsa.Q))
