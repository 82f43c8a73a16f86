"""Keys, signatures and shared secrets, both ways with `cryptography` and the openssl command."""

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as s11n
from cryptography.hazmat.primitives.asymmetric import ec, utils
from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput, testing
from ctperf.crypto.ecdsa import PrivateKey, PublicKey

THEIRS = {
    "P-192": (ec.SECP192R1(), "prime192v1"),
    "P-224": (ec.SECP224R1(), "secp224r1"),
    "P-256": (ec.SECP256R1(), "prime256v1"),
    "P-384": (ec.SECP384R1(), "secp384r1"),
    "P-521": (ec.SECP521R1(), "secp521r1"),
    "secp256k1": (ec.SECP256K1(), "secp256k1"),
}
HASHES = [hashes.SHA1(), hashes.SHA224(), hashes.SHA256(), hashes.SHA384(), hashes.SHA512()]
FORMATS = {"pkcs8": s11n.PrivateFormat.PKCS8, "sec1": s11n.PrivateFormat.TraditionalOpenSSL}
PEM, DER = s11n.Encoding.PEM, s11n.Encoding.DER

pytestmark = pytest.mark.parametrize("curve", THEIRS)


def pair(curve, data):
    d = data.draw(testing.scalars(curve).filter(bool))
    return PrivateKey.from_int(curve, d), ec.derive_private_key(d, THEIRS[curve][0])


@settings(max_examples=8)
@given(st.data())
def test_files_are_those_of_cryptography(curve, data):
    ours, theirs = pair(curve, data)
    for name, form in FORMATS.items():
        der, pem = (theirs.private_bytes(kind, form, s11n.NoEncryption()) for kind in (DER, PEM))
        assert (ours.to_der(format=name), ours.to_pem(format=name)) == (der, pem)
        assert PrivateKey.from_der(der).to_bytes() == ours.to_bytes()
        assert PrivateKey.from_pem(pem) == ours

    half, written = ours.public_key(), theirs.public_key().public_bytes
    der, pem = (written(kind, s11n.PublicFormat.SubjectPublicKeyInfo) for kind in (DER, PEM))
    assert (half.to_der(), half.to_pem()) == (der, pem)
    assert PublicKey.from_der(der) == PublicKey.from_pem(pem) == half
    for form in (s11n.PublicFormat.CompressedPoint, s11n.PublicFormat.UncompressedPoint):
        point = written(s11n.Encoding.X962, form)
        assert half.to_bytes(compressed=point[0] != 4) == point
        assert PublicKey.from_bytes(curve, point) == half


@settings(max_examples=15)
@given(st.data(), st.sampled_from(HASHES), st.binary(max_size=300))
def test_cryptography_signs_verifies_and_derives(curve, data, hash, message):
    (ours, theirs), (our_peer, their_peer) = pair(curve, data), pair(curve, data)
    deterministic = theirs.sign(message, ec.ECDSA(hash, deterministic_signing=True))
    if curve == "secp256k1":
        r, s = utils.decode_dss_signature(deterministic)
        deterministic = utils.encode_dss_signature(r, min(s, theirs.curve.group_order - s))
    assert ours.sign(message, hash=hash.name) == deterministic
    hedged = ours.sign(message, hash=hash.name, hedged=True)
    theirs.public_key().verify(hedged, message, ec.ECDSA(hash))
    ours.public_key().verify(theirs.sign(message, ec.ECDSA(hash)), message, hash=hash.name)
    shared = theirs.exchange(ec.ECDH(), their_peer.public_key())
    assert ours.exchange(our_peer.public_key()) == our_peer.exchange(ours.public_key()) == shared


@pytest.mark.needs("openssl")
def test_files_are_those_of_openssl(curve, openssl):
    made = openssl(f"ecparam -genkey -name {THEIRS[curve][1]}")
    assert made.startswith(b"-----BEGIN EC PARAMETERS")
    key = PrivateKey.from_pem(made)
    assert key.curve == curve
    assert made.endswith(key.to_pem(format="sec1"))
    assert key.to_pem() == openssl("pkey -in key", key=made)
    for options in ("-text", "-no_public", "-conv_form compressed", "-param_enc explicit"):
        assert PrivateKey.from_pem(openssl(f"ec -in key {options}")) == key
    assert PrivateKey.from_pem(openssl("pkey -in key -ec_param_enc explicit")) == key
    assert PrivateKey.from_der(openssl("pkey -in key -outform DER")) == key
    assert PrivateKey.from_der(openssl("pkcs8 -topk8 -nocrypt -in key -outform DER")) == key

    public = key.public_key()
    assert public.to_pem() == openssl("pkey -in key -pubout")
    assert public.to_pem(compressed=True) == openssl("ec -in key -pubout -conv_form compressed")
    for options in ("-conv_form compressed", "-param_enc explicit -conv_form compressed"):
        assert PublicKey.from_pem(openssl(f"ec -in key -pubout {options}")) == public
    for command in ("ec", "pkey"):
        with pytest.raises(InvalidInput, match="encrypted"):
            PrivateKey.from_pem(openssl(f"{command} -in key -aes128 -passout pass:test"))


@pytest.mark.needs("openssl")
def test_openssl_signs_verifies_and_derives(curve, openssl):
    key, peer = PrivateKey.generate(curve), PrivateKey.generate(curve).public_key()
    signature = openssl("dgst -sha384 -sign key text", key=key.to_pem(), text=b"text")
    key.public_key().verify(signature, b"text", hash="sha384")
    files = {"public": key.public_key().to_pem(), "sig": key.sign(b"text", hash="sha224")}
    assert b"OK" in openssl("dgst -sha224 -verify public -signature sig text", **files)
    shared = openssl("pkeyutl -derive -inkey key -peerkey peer", peer=peer.to_pem(compressed=True))
    assert shared == key.exchange(peer)
