"""DSA against Sage, RFC 6979, CAVP, PyCryptodome and OpenSSL."""

import pickle
import re
import subprocess
from contextlib import nullcontext
from functools import cache
from importlib.resources import files

import pytest
from Crypto.Hash import SHA256
from Crypto.PublicKey import DSA
from Crypto.Signature import DSS
from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput, InvalidSignature
from ctperf.crypto import dsa, ed25519, rsa
from ctperf.reference.dsa import Domain
from support import suites
from support.dsa import rfc6979

SOURCES = {"ours": lambda: suites.load("ours")["dsa"], "rfc": rfc6979}
RAW = {"prehashed": True, "format": "fixed"}


def numbers(key, names):
    return [int.from_bytes(getattr(key, name)) for name in names]


@cache
def sample():
    return numbers(SOURCES["ours"]()["keys"][2], "pqgxy")


@pytest.fixture(scope="module")
def key():
    return dsa.PrivateKey.from_numbers(*sample()[:4])


def outcome(valid):
    return nullcontext() if valid else pytest.raises(InvalidSignature)


@pytest.mark.parametrize("source", SOURCES)
def test_vectors(source, implementation):
    suite = SOURCES[source]()
    keys = [dsa.PrivateKey.from_numbers(*numbers(key, "pqgx")) for key in suite["keys"]]
    for key, given_key in zip(keys, suite["keys"], strict=True):
        assert list(key.public_key().numbers()) == numbers(given_key, "pqgy")
    for c in suite["sign"]:
        assert keys[c.key].sign(c.digest, hash=c.hash, **RAW) == c.signature
    for c in (*suite["sign"], *suite.get("verify", ())):
        with outcome(getattr(c, "valid", True)):
            keys[c.key].public_key().verify(c.signature, c.digest, hash=c.hash, **RAW)


def test_the_model_passes_rfc_6979():
    suite = rfc6979()
    for c in suite["sign"]:
        p, q, g, x, y = numbers(suite["keys"][c.key], "pqgxy")
        domain, half = Domain(p, q, g), len(c.signature) // 2
        r, s = int.from_bytes(c.signature[:half]), int.from_bytes(c.signature[half:])
        assert (domain.public_key(x), domain.sign(x, c.digest, c.hash)) == (y, (r, s))
        assert domain.verify(y, r, s, c.digest)


def test_cavp_verification():
    text = (files("cryptography_vectors") / "asymmetric/DSA/FIPS_186-3/SigVer.rsp").read_text()
    fields, checked = {}, 0
    for name, value in re.findall(r"^\[?(\w+) = ([^\]\r\n]+)", text, re.MULTILINE):
        fields[name] = value
        if name == "Result":
            p, q, g, y, r, s = (int(fields[letter], 16) for letter in "PQGYRS")
            size, hash = q.bit_length() // 8, fields["mod"].rpartition(" ")[2]
            signature = r.to_bytes(size) + s.to_bytes(size)
            refusal = pytest.raises((InvalidSignature, InvalidInput))
            with nullcontext() if value.startswith("P") else refusal:
                dsa.PublicKey.from_numbers(p, q, g, y).verify(
                    signature, bytes.fromhex(fields["Msg"]), hash=hash, format="fixed"
                )
            checked += 1
    assert checked == 300


@settings(max_examples=25)
@given(st.integers(1, 2**159), st.binary(max_size=200))
def test_signatures_equal_pycryptodome_s(x, message):
    p, q, g, *_ = sample()
    theirs = DSA.construct((pow(g, x, p), g, p, q, x), consistency_check=False)
    expected = DSS.new(theirs, "deterministic-rfc6979", "der").sign(SHA256.new(message))
    assert dsa.PrivateKey.from_numbers(p, q, g, x).sign(message) == expected


def test_hedged_signatures_differ_and_verify(key):
    signatures = {key.sign(b"m", hedged=True) for _ in range(3)} | {key.sign(b"m")}
    assert len(signatures) == 4
    for signature in signatures:
        key.public_key().verify(signature, b"m")
        with pytest.raises(InvalidSignature, match="not valid for this key and message"):
            key.public_key().verify(signature, b"n")


@pytest.mark.needs("openssl")
@pytest.mark.parametrize("bits", [1024, 2048])
def test_a_new_key_and_its_files_suit_openssl(bits, tmp_path):
    def openssl(*arguments):
        return subprocess.check_output(["openssl", *arguments], cwd=tmp_path)

    key = dsa.PrivateKey.generate(bits)
    assert key.public_key().bits == bits
    for name, content in {"key": key.to_pem(), "m": b"m", "ours": key.sign(b"m")}.items():
        (tmp_path / name).write_bytes(content)
    assert openssl("pkey", "-in", "key") == key.to_pem()
    assert openssl("pkey", "-in", "key", "-pubout") == key.public_key().to_pem()
    assert dsa.PublicKey.from_pem(key.public_key().to_pem()) == key.public_key()
    assert dsa.PrivateKey.from_pem(openssl("pkey", "-in", "key", "-traditional")) == key
    assert b"OK" in openssl("dgst", "-sha256", "-prverify", "key", "-signature", "ours", "m")
    key.public_key().verify(openssl("dgst", "-sha256", "-sign", "key", "m"), b"m")


def test_unsound_numbers_are_refused():
    p, q, g, x, y = sample()
    composite = next(n for n in range(p + 2 * q, 2 * p, 2 * q) if pow(2, n - 1, n) != 1)
    for arguments, cause in [
        ((p >> 1, q, g, y), "p has 1023 bits"),
        ((p << 4000, q, g, y), "p has 5024 bits"),
        ((p, q >> 1, g, y), "q has 159 bits"),
        ((p + 2, q, g, y), "q does not divide"),
        ((composite, q, g, y), "p is not prime"),
        ((p, q, 1, y), "g is out of range"),
        ((p, q, p - g, y), "g is outside the subgroup"),
        ((p, q, g, y + p), "y is out of range"),
        ((p, q, g, p - y), "y is outside the subgroup"),
        ((p, q, g, -y), "y is negative"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            dsa.PublicKey.from_numbers(*arguments)
    for bad in (0, q, -x, 2**300):
        with pytest.raises(InvalidInput, match="x must be above 0 and below q"):
            dsa.PrivateKey.from_numbers(p, q, g, bad)
    with pytest.raises(InvalidInput, match="must have 1024 to 4096 bits"):
        dsa.PrivateKey.generate(512)


def test_other_and_damaged_files_are_refused(key):
    with pytest.raises(InvalidInput, match="for Ed25519, not DSA"):
        dsa.PrivateKey.from_pem(ed25519.PrivateKey.generate().to_pem())
    with pytest.raises(InvalidInput, match="for DSA, not RSA"):
        rsa.PrivateKey.from_pem(key.to_pem())
    for kind, der in ((dsa.PrivateKey, key.to_der()), (dsa.PublicKey, key.public_key().to_der())):
        for length in range(len(der)):
            with pytest.raises(InvalidInput):
                kind.from_der(der[:length])


def test_only_the_public_key_shows_or_pickles(key):
    assert pickle.loads(pickle.dumps(key.public_key())) == key.public_key()
    assert repr(key) == "<dsa.PrivateKey>"
    with pytest.raises(TypeError, match="secret"):
        pickle.dumps(key)
