"""The entries of the hashes and ciphers: their results, their traces, and what NEON saves."""

import hashlib
from random import Random

import pytest
from Crypto.Cipher import AES, ARC4, Salsa20

from ctperf import catalogue, toolchain
from ctperf.catalogue import ciphers, hashes
from ctperf.catalogue.builds import Build
from ctperf.catalogue.footprint import measure
from ctperf.crypto.ciphers import umac
from support import ROOT
from support.cpu import or_skipped
from support.entries import traced_entry

ENTRIES = {
    each.name: each for each in (*hashes.OPERATIONS, *ciphers.OPERATIONS, *catalogue.CONTROLS)
}
WITH_SECRETS = [each for each in (*hashes.OPERATIONS, *ciphers.OPERATIONS) if each.handles_secrets]


def aes(key):
    return AES.new(key, AES.MODE_ECB)


EXPECTED = {
    "aes128_block": lambda s: aes(s[:16]).encrypt(s[16:]),
    "control_aes_tables": lambda s: aes(s[:16]).encrypt(s[16:]),
    "control_arcfour": lambda s: ARC4.new(s).encrypt(bytes(16)),
    "aes_blocks": lambda s: aes(s[:32]).decrypt(aes(s[:24]).encrypt(s[32:])),
    "aes_ctr": lambda s: AES.new(
        s[:32], AES.MODE_CTR, nonce=b"", initial_value=2**128 - 20
    ).encrypt(s[32:]),
    "salsa20": lambda s: Salsa20.new(s[:32], bytes(8)).encrypt(s[32:]),
    "sha3_256_stream": lambda s: hashlib.sha3_256(s).digest(),
    "shake128": lambda s: hashlib.shake_128(s).digest(200),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_an_entry_does_what_it_is_called(name):
    secret = Random(name).randbytes(ENTRIES[name].secret_bytes)
    assert ENTRIES[name].run(secret) == EXPECTED[name](secret)


def test_the_entries_of_umac_fit_together():
    key, data = Random(0).randbytes(16), Random(1).randbytes(2100)
    out = ENTRIES["umac"].run(ENTRIES["umac_expand"].run(key) + data)
    assert out[:17] == umac(key, bytes(8), data) + b"\0"


@pytest.mark.deep
@pytest.mark.parametrize("backend", or_skipped(sorted({"adx", "avx2"} & set(catalogue.backends()))))
@pytest.mark.parametrize("operation", WITH_SECRETS, ids=lambda operation: operation.name)
def test_the_implementations_that_valgrind_hides_leave_one_trace(operation, backend):
    assert traced_entry(operation, backend).verdict == "clean"


def instructions(arch):
    build = Build(ROOT, toolchain.find_compiler("gcc", arch), curves=())
    names = ("sha512_16k", "sha3_256_16k", "salsa20_16k", "umac128_16k", "xor_16k")
    counts = {name: {} for name in names}
    for row in measure(build, [ENTRIES[name] for name in names]):
        counts[row.operation][row.backend] = row.instructions
    return counts


@pytest.mark.deep
@pytest.mark.parametrize(
    ("arch", "tuned", "twin"),
    [
        pytest.param(
            "aarch64", "aarch64", "5x51", marks=pytest.mark.needs("aarch64-linux-gnu-gcc")
        ),
        pytest.param(
            "armv7", "umaal", "10x25.5", marks=pytest.mark.needs("arm-linux-gnueabihf-gcc")
        ),
    ],
)
def test_neon_executes_fewer_instructions_than_its_twin(arch, tuned, twin):
    # By a margin that the choice of path alone could not make.
    assert [name for name, n in instructions(arch).items() if n[tuned] > 0.95 * n[twin]] == []
