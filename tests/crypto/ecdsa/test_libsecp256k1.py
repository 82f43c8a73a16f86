"""Signatures on secp256k1 beside libsecp256k1, which accepts only the lower s."""

import ctypes
import ctypes.util
import hashlib

import pytest

from ctperf.crypto.ecdsa import PrivateKey
from ctperf.reference.nist import CURVES

ORDER = int(CURVES["secp256k1"].n)
SIGN_AND_VERIFY = 0x301
OPTIONS = {"prehashed": True, "format": "fixed"}


@pytest.fixture(scope="module")
def peer():
    """Call one of its functions with a context, and return whether that succeeded."""
    path = ctypes.util.find_library("secp256k1")
    if path is None:
        pytest.skip("libsecp256k1 is not installed")
    library = ctypes.CDLL(path)
    library.secp256k1_context_create.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.secp256k1_context_create(SIGN_AND_VERIFY))
    yield lambda name, *arguments: library[f"secp256k1_{name}"](context, *arguments) == 1
    library.secp256k1_context_destroy(context)


@pytest.mark.usefixtures("implementation")
def test_it_makes_and_accepts_our_signatures(peer):
    public, parsed, theirs = (ctypes.create_string_buffer(64) for _ in range(3))
    for number in range(40):
        secret, digest = (hashlib.sha256(b"%d %d" % (number, n)).digest() for n in (0, 1))
        key = PrivateKey.from_bytes("secp256k1", secret)
        assert peer("ec_pubkey_create", public, secret)
        assert peer("ecdsa_sign", parsed, digest, secret, None, None)
        assert peer("ecdsa_signature_serialize_compact", theirs, parsed)
        assert key.sign(digest, **OPTIONS) == theirs.raw

        hedged = key.sign(digest, hedged=True, **OPTIONS)
        high = hedged[:32] + (ORDER - int.from_bytes(hedged[32:])).to_bytes(32)
        for signature in (hedged, high):
            assert key.public_key().verify(signature, digest, **OPTIONS) is None
            assert peer("ecdsa_signature_parse_compact", parsed, signature)
            assert peer("ecdsa_verify", parsed, digest, public) == (signature is hedged)
