"""The published vectors and ours, through the wrappers, on every back end."""

import hashlib

import pytest

from ctperf import InvalidInput, InvalidSignature
from ctperf._core import ffi, lib
from ctperf.crypto import ed25519, hashes, ristretto255, x25519
from ctperf.crypto.ristretto255 import Element, Scalar
from support.c25519 import accepts
from support.suites import cases, scheme_of, sources

pytestmark = pytest.mark.usefixtures("backend")


def each_source(suite, group):
    def decorate(check):
        @pytest.mark.parametrize("source", sources(suite, group))
        def test(source):
            rows = cases(source, suite, group)
            assert rows
            for case in rows:
                check(case)

        return test

    return decorate


def message_and_scheme(case):
    context, prehashed = scheme_of(case)
    message = hashlib.sha512(case.message).digest() if prehashed else case.message
    return message, {"context": context, "prehashed": prehashed}


def rules(case):
    return ({}, case.valid), ({"allow_small_order": True}, case.valid_any_order)


def batch_accepts(members, **scheme):
    try:
        ed25519.verify_batch(*([member[i] for member in members] for i in range(3)), **scheme)
    except InvalidSignature:
        return False
    return True


@each_source("sha512", "digest")
def test_sha512(case):
    assert hashes.new("sha512", case.message).digest() == case.digest


@each_source("ed25519", "sign")
def test_ed25519_sign(case):
    message, scheme = message_and_scheme(case)
    key = ed25519.PrivateKey.from_bytes(case.seed)
    assert key.public_key().to_bytes() == case.public
    assert key.sign(message, **scheme) == case.signature
    assert accepts(case.public, case.signature, message, **scheme)


@each_source("ed25519", "verify")
def test_ed25519_verify(case):
    message, scheme = message_and_scheme(case)
    member = case.public, case.signature, message
    for rule, valid in rules(case):
        assert accepts(*member, **scheme, **rule) == valid, case.note
        assert batch_accepts([member] * 5, **scheme, **rule) == valid, case.note
    if not scheme["context"] and not scheme["prehashed"]:
        # PublicKey refuses a bad A before the verifier of the C library sees it.
        verify = lib.ctp_ed25519_verify_vartime
        assert verify(case.signature, case.public, ffi.NULL, message, len(message)) == case.valid


@each_source("ed25519", "batch")
def test_ed25519_batch(case):
    members = [cases("ours", "ed25519", "verify")[i] for i in case.members]
    batch = [(m.public, m.signature, m.message) for m in members]
    for rule, valid in rules(case):
        assert batch_accepts(batch, **rule) == valid


@each_source("edwards25519", "decode")
def test_ed25519_public_keys(case):
    if case.valid:
        assert ed25519.PublicKey.from_bytes(case.encoding).to_bytes() == case.encoding
    else:
        with pytest.raises(InvalidInput, match="canonical encoding of a point"):
            ed25519.PublicKey.from_bytes(case.encoding)


@each_source("x25519", "public_key")
def test_x25519_public_key(case):
    assert x25519.PrivateKey.from_bytes(case.private).public_key().to_bytes() == case.public


@each_source("x25519", "exchange")
def test_x25519_exchange(case):
    if any(case.shared):
        assert x25519.exchange(case.private, case.public) == case.shared
        peer = x25519.PublicKey.from_bytes(case.public)
        assert x25519.PrivateKey.from_bytes(case.private).exchange(peer) == case.shared
    else:
        with pytest.raises(InvalidInput, match="small order"):
            x25519.exchange(case.private, case.public)


def test_x25519_iterated():
    (case,) = (c for c in cases("rfc", "x25519", "iterated") if c.iterations == 1000)
    k = u = case.start
    for _ in range(case.iterations):
        k, u = x25519.exchange(k, u), k
    assert k == case.k


@each_source("ristretto255", "decode")
def test_ristretto255_decode(case):
    if case.valid:
        assert Element.from_bytes(case.encoding).to_bytes() == case.encoding
    else:
        with pytest.raises(InvalidInput, match="canonical encoding"):
            Element.from_bytes(case.encoding)


@each_source("ristretto255", "derive")
def test_ristretto255_derive(case):
    assert Element.from_uniform_bytes(case.input).to_bytes() == case.element


@each_source("ristretto255", "add")
def test_ristretto255_add(case):
    a, b = Element.from_bytes(case.a), Element.from_bytes(case.b)
    assert ((a + b).to_bytes(), (a - b).to_bytes()) == (case.add, case.sub)
    assert (a == b) == (case.a == case.b)


@each_source("ristretto255", "mul")
def test_ristretto255_mul(case):
    scalar = Scalar.from_uniform_bytes(case.scalar + bytes(32))
    assert (Element.from_bytes(case.a) * scalar).to_bytes() == case.mul
    assert (ristretto255.generator * scalar).to_bytes() == case.mul_base


@each_source("scalar25519", "reduce")
def test_scalar_reduce(case):
    assert Scalar.from_uniform_bytes(case.input).to_bytes() == case.value


@each_source("scalar25519", "muladd")
def test_scalar_muladd(case):
    out = ffi.new("uint8_t[32]")
    lib.ctp_scalar25519_muladd(out, case.a, case.b, case.c)
    assert bytes(out) == case.value


@each_source("scalar25519", "inv")
def test_scalar_inv(case):
    out = ffi.new("uint8_t[32]")
    lib.ctp_scalar25519_inv(out, case.a)
    assert bytes(out) == case.value
