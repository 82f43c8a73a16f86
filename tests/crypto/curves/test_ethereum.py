"""The published cases of EIP-196, EIP-197 and EIP-2537, on every implementation."""

from functools import partial

import pytest

from ctperf import InvalidInput
from support.pairing import read
from support.precompiles import Bls12, Bn254

pytestmark = pytest.mark.usefixtures("implementation")

BLS12 = {
    **{f"{call}_{g}": (call, g) for call in ("add", "mul", "msm") for g in ("G1", "G2")},
    "map_fp_to_G1": ("map", "G1"),
    "map_fp2_to_G2": ("map", "G2"),
    "pairing_check": ("pairing_check", None),
}
BN254 = {"Add": ("add", "G1"), "ScalarMul": ("mul", "G1"), "Pairing": ("pairing_check", None)}
# The words of the published errors, and ours for the same cause.
CAUSES = {
    "subgroup": "subgroup",
    "top bytes": "canonical",
    "fp.Element": "canonical",
    "length": "length",
    "not on curve": "not on the curve",
}


def contract(contracts, call, group):
    method = getattr(contracts, call)
    return partial(method, getattr(contracts, group)) if group else method


def check(function, file):
    for case in read(f"pairing/{file}"):
        assert function(bytes.fromhex(case["Input"])).hex() == case["Expected"], case["Name"]


@pytest.mark.parametrize("name", BN254)
def test_bn254(name):
    check(contract(Bn254(), *BN254[name]), f"eip196_197/bn256{name}")


@pytest.mark.parametrize("name", BLS12)
def test_bls12_381(name):
    check(contract(Bls12(), *BLS12[name]), f"eip2537/{name}_bls")


@pytest.mark.parametrize("name", BLS12)
def test_bls12_381_fails_for_the_published_cause(name):
    function = contract(Bls12(), *BLS12[name])
    for case in read(f"pairing/eip2537/fail-{name}_bls"):
        (cause,) = (ours for words, ours in CAUSES.items() if words in case["ExpectedError"])
        with pytest.raises(InvalidInput, match=cause):
            function(bytes.fromhex(case["Input"]))
