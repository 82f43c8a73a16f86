"""Plain RSA beside `cryptography`, and its refusals."""

import hashlib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.serialization import load_der_private_key

from ctperf import InvalidInput, InvalidSignature
from ctperf.crypto import rsa
from support.rsa import key, numbers

SK, K = key(), numbers("rsa")
PK = SK.public_key()
THEIRS = load_der_private_key(SK.to_der(), None)


@pytest.mark.parametrize(
    "name", ["SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA512_224", "SHA512_256"]
)
def test_both_directions(name):
    hash = getattr(hashes, name)()
    expected = THEIRS.sign(b"message", padding.PKCS1v15(), hash)
    assert SK.sign(b"message", hash=name, padding="pkcs1v15", base_blinding=True) == expected
    for length in (0, 1, hash.digest_size, 254 - hash.digest_size):
        pss = padding.PSS(padding.MGF1(hash), length)
        ours = SK.sign(b"message", hash=name, salt_length=length)
        THEIRS.public_key().verify(ours, b"message", pss, hash)
        theirs = THEIRS.sign(b"message", pss, hash)
        PK.verify(theirs, b"message", hash=name)
        with pytest.raises(InvalidSignature):
            PK.verify(theirs, b"message", hash=name, salt_length=abs(length - 1))


def test_defaults_and_prehashing():
    digest = hashlib.sha256(b"message").digest()
    signature, pss = SK.sign(digest, prehashed=True), padding.PSS(padding.MGF1(hashes.SHA256()), 32)
    THEIRS.public_key().verify(signature, b"message", pss, hashes.SHA256())
    PK.verify(SK.sign(b"message"), digest, prehashed=True)
    assert SK.sign(b"message") != SK.sign(b"message")


@pytest.mark.parametrize("index", range(5))
def test_a_key_without_its_primes(index):
    k = numbers("rsa", index)
    sk = rsa.PrivateKey.from_numbers(k.n, k.e, b"\0" + k.d.to_bytes(512))
    assert sk == key(None, index)
    assert sk.sign(b"", padding="pkcs1v15") == key(None, index).sign(b"", padding="pkcs1v15")


def test_a_new_key_passes_the_checks_of_openssl():
    theirs = load_der_private_key(rsa.PrivateKey.generate(2050, e=3).to_der(), None)
    assert (theirs.key_size, theirs.public_key().public_numbers().e) == (2050, 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: SK.sign(b"", salt_length=223), "^encoding error: .* at most 222"),
        (lambda: SK.sign(b"", salt_length=-1), "salt_length must be at least 0"),
        (lambda: SK.sign(b"", padding="pkcs1v15", salt_length=0), "are for PSS"),
        (lambda: SK.sign(b"", padding="oaep"), "unknown padding 'oaep'; choose"),
        (lambda: SK.sign(b"", hash="md5"), "unknown hash 'md5'; choose"),
        (lambda: SK.sign(b"abc", prehashed=True), "prehashed with sha256 must be 32 bytes, not 3"),
        (lambda: SK.to_pem(format="spki"), "unknown format 'spki'; choose from pkcs8, pkcs1"),
        (lambda: PK.verify(bytes(255), b""), "must be 256 bytes, not 255"),
        (lambda: PK.verify(K.n.to_bytes(256), b""), "not below the modulus"),
        (lambda: rsa.PrivateKey.generate(1024), "has 1024 bits; it must have 2048 to 4096"),
        (lambda: rsa.PrivateKey.generate(4097), "has 4097 bits"),
        (lambda: rsa.PrivateKey.generate(e=4), "e must be odd"),
        (lambda: rsa.PublicKey.from_numbers(K.n, 1), "above 1"),
        (lambda: rsa.PublicKey.from_numbers(K.n, K.n + 2), "below the modulus"),
        (lambda: rsa.PrivateKey.from_numbers(K.n, K.e, K.d + 2), "d does not undo e"),
        (lambda: rsa.PrivateKey.from_primes(K.p + 1, K.q), "modulus is even"),
        (lambda: rsa.PrivateKey.from_primes(K.n, 1), "above 1"),
        (lambda: rsa.PrivateKey.from_primes(K.p + 2, K.q), "p is not prime"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(InvalidInput, match=cause):
        call()


def test_an_exponent_without_an_inverse():
    k = numbers("pbrsa")
    with pytest.raises(InvalidInput, match="e has no inverse"):
        rsa.PrivateKey.from_primes(k.p, k.q, k.p // 2)
