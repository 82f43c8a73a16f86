"""Ed25519 against Sage on every back end, and its wrapper on bad input."""

import hashlib
import itertools
import os
import re
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput, InvalidSignature
from ctperf._core import ffi, lib
from ctperf.crypto import ed25519
from ctperf.reference import ed25519 as model
from ctperf.reference.edwards25519 import base, decode, encode, torsion
from ctperf.reference.f25519 import to_bytes
from ctperf.reference.scalar25519 import order
from support.c25519 import accepts, agree, bytes32, each_backend, scalar_bytes
from support.suites import cases

KEY = ed25519.PrivateKey.from_bytes(bytes(range(32)))
PUBLIC = KEY.public_key()
messages = st.binary(max_size=300)
schemes = (
    st.just(model.PLAIN)
    | st.builds(model.Scheme, st.binary(min_size=1, max_size=255))
    | st.builds(model.Scheme, st.binary(max_size=255), st.just(True))
)


def arguments(message, scheme):
    digest = hashlib.sha512(message).digest() if scheme.prehash else message
    return digest, {"context": scheme.context, "prehashed": scheme.prehash}


@given(bytes32, messages, schemes)
def test_keys_and_signatures(seed, message, scheme):
    public, signature = model.public_key(seed), model.sign(seed, message, scheme)
    message, options = arguments(message, scheme)
    agree(lambda: ed25519.PrivateKey.from_bytes(seed).public_key().to_bytes(), public)
    agree(lambda: ed25519.PrivateKey.from_bytes(seed).sign(message, **options), signature)
    agree(lambda: accepts(public, signature, message, **options), True)


@st.composite
def crafted(draw):
    """Signatures on points of any order, of which some then have one bit flipped."""
    s, r = (int.from_bytes(draw(scalar_bytes), "little") for _ in "sr")
    A, R = (encode(base * n + draw(st.sampled_from(torsion))) for n in (s, r))
    message, scheme = draw(messages), draw(schemes)
    both = int.from_bytes(A + R + to_bytes(r + scheme.hash(R + A, message) * s), "little")
    if draw(st.booleans()):
        both ^= 1 << draw(st.integers(0, 767) | st.sampled_from([255, 511, 764, 767]))
    raw = both.to_bytes(96, "little")
    return raw[:32], raw[32:], message, scheme


@settings(max_examples=200)
@given(crafted())
def test_verification(case):
    public, signature, message, scheme = case
    digest, options = arguments(message, scheme)
    agree(lambda: accepts(public, signature, digest, **options), model.verify(*case))


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("key", list(map(encode, torsion)), ids=range(8))
def test_a_key_of_small_order_signs_nothing(key):
    public, forgery = ed25519.PublicKey.from_bytes(key), bytes(64)
    batch = [PUBLIC, key], [KEY.sign(b"one"), forgery], [b"one", b"anything"]
    assert public.verify(forgery, b"anything", allow_small_order=True) is None
    assert ed25519.verify_batch(*batch, allow_small_order=True) is None
    with pytest.raises(InvalidSignature, match="the public key has small order"):
        public.verify(forgery, b"anything")
    with pytest.raises(InvalidSignature, match=r"key of signatures\[1\] has small order"):
        ed25519.verify_batch(*batch)


@given(bytes32)
def test_point_decoding(encoding):
    try:
        valid = decode(encoding) is not None
    except ValueError:
        valid = False
    agree(lambda: lib.ctp_ed25519_is_point_vartime(encoding), valid)


@settings(max_examples=40)
@given(bytes32, st.binary(min_size=64, max_size=200), st.data())
def test_the_signature_may_overlap_its_inputs(seed, message, data):
    offset = data.draw(st.integers(0, len(message) - 64))
    expected = model.sign(seed, message)
    for _ in each_backend():
        key, memory = ffi.new("ctp_ed25519_key *"), ffi.new("uint8_t[]", message)
        lib.ctp_ed25519_expand(key, seed)
        lib.ctp_ed25519_sign(memory + offset, key, ffi.NULL, memory, len(message))
        assert bytes(memory[offset : offset + 64]) == expected
        over_key = ffi.cast("uint8_t *", key) + offset % 33
        lib.ctp_ed25519_sign(over_key, key, ffi.NULL, message, len(message))
        assert bytes(over_key[0:64]) == expected


@cache
def pools():
    """Valid and invalid plain signatures, as judged by Sage or published."""
    plain = [case for case in cases("ours", "ed25519", "verify") if not hasattr(case, "scheme")]
    good = [case for case in plain if case.valid] + cases("pyca", "ed25519", "sign")[:100]
    bad = [case for case in plain if not case.valid]
    return [[(c.public, c.signature, c.message) for c in pool] for pool in (good, bad)]


def batch_verdict(members, **options):
    """None, or the signature that the error names."""
    try:
        return ed25519.verify_batch(*([m[i] for m in members] for i in range(3)), **options)
    except InvalidSignature as error:
        return re.search(r"signatures\[\d+\]", str(error))[0]


def blame(index):
    return f"signatures[{index}]"


@settings(max_examples=60)
@given(st.integers(0, 140) | st.sampled_from([63, 64, 65, 127, 128, 129]), st.integers(0, 2**32))
def test_a_batch_agrees_with_single_verification(size, seed):
    random = Random(seed)
    good, bad = pools()
    members = random.choices(good, k=size)
    agree(lambda: batch_verdict(members), None)
    position = random.randint(0, size)
    members.insert(position, random.choice(bad))
    agree(lambda: batch_verdict(members), blame(position))


@pytest.mark.usefixtures("backend")
def test_one_bad_signature_is_found_at_every_position():
    members = pools()[0][-67:]
    for position, (public, signature, message) in enumerate(members):
        spoiled = [
            *members[:position],
            (public, signature, message + b"!"),
            *members[position + 1 :],
        ]
        assert batch_verdict(spoiled) == blame(position)


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("distance", [1, 2, 32, 63, 64, 65, 128])
def test_errors_that_cancel_do_not_pass_together(distance):
    members = pools()[0][-1:] * (distance + 1)
    public, signature, message = members[0]
    for position, error in ((0, 1), (distance, -1)):
        S = (int.from_bytes(signature[32:], "little") + error) % order
        members[position] = public, signature[:32] + to_bytes(S), message
    assert batch_verdict(members) == blame(0)


@pytest.mark.usefixtures("backend")
def test_errors_made_for_known_weights_pass_with_that_entropy_alone(monkeypatch):
    stream = hashlib.sha512(bytes(32) + bytes(8)).digest()
    first, second = (int.from_bytes(stream[at : at + 16], "little") for at in (0, 16))
    public, signature, message = pools()[0][-1]
    S = int.from_bytes(signature[32:], "little")
    forged = [
        (public, signature[:32] + to_bytes((S + e) % order), message) for e in (second, -first)
    ]
    assert batch_verdict(forged) == blame(0)
    monkeypatch.setattr(os, "urandom", bytes)
    assert batch_verdict(forged) is None


def test_a_batch_takes_keys_buffers_and_iterators():
    texts = [b"one", bytearray(b"two"), memoryview(b"t-h-r-e-e")[::2]]
    signatures = [KEY.sign(text, context=b"c") for text in texts]
    assert signatures[2] == KEY.sign(b"three", context=b"c")
    keys = [PUBLIC, PUBLIC.to_bytes(), bytearray(PUBLIC.to_bytes())]
    assert ed25519.verify_batch(keys, iter(signatures), texts, context=bytearray(b"c")) is None
    with pytest.raises(InvalidSignature, match=r"signatures\[0\]"):
        ed25519.verify_batch(keys, signatures, texts)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (
            lambda: ed25519.PrivateKey.from_bytes(bytes(64)),
            InvalidInput,
            "seed must be 32 bytes, not 64",
        ),
        (lambda: ed25519.PrivateKey.from_bytes(32), TypeError, "seed must be bytes-like, not int"),
        (lambda: ed25519.PrivateKey(bytes(32)), TypeError, "from_bytes"),
        (lambda: ed25519.PublicKey.from_bytes(b""), InvalidInput, "public_key must be 32 bytes"),
        (lambda: KEY.sign("text"), TypeError, "message must be bytes-like, not str"),
        (lambda: KEY.sign(b"", context=b""), InvalidInput, "context is empty"),
        (lambda: KEY.sign(b"", context=bytes(256)), InvalidInput, "at most 255"),
        (lambda: KEY.sign(b"", context="c"), TypeError, "context must be bytes-like"),
        (lambda: KEY.sign(b"abc", prehashed=True), InvalidInput, "64 bytes of SHA-512, not 3"),
        (lambda: KEY.sign(bytes(64), prehashed="no"), TypeError, "prehashed must be bool"),
        (lambda: PUBLIC.verify(bytes(63), b""), InvalidInput, "signature must be 64 bytes"),
        (lambda: PUBLIC.verify(bytes(65), b""), InvalidSignature, "signature must be 64 bytes"),
        (lambda: PUBLIC.verify(bytes(64), b"", allow_small_order="no"), TypeError, "must be bool"),
        (lambda: PUBLIC.verify(None, b""), TypeError, "signature must be bytes-like"),
        (
            lambda: ed25519.verify_batch([PUBLIC], [], [b""]),
            InvalidInput,
            "signatures ends after 0",
        ),
        (lambda: ed25519.verify_batch(itertools.repeat(PUBLIC), [], []), InvalidInput, "differ"),
        (lambda: ed25519.verify_batch(PUBLIC, [], []), TypeError, "public_keys must be a list"),
        (lambda: ed25519.verify_batch([], [], b""), TypeError, "messages must be a list"),
        (
            lambda: ed25519.verify_batch([KEY], [bytes(64)], [b""]),
            TypeError,
            "item 0 .* public_key",
        ),
        (lambda: ed25519.verify_batch([PUBLIC], [b"x"], [b""]), InvalidSignature, "item 0 .* 64"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
