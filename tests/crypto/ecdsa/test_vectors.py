"""RFC 6979, every CAVP file, RFC 9380 and our own vectors, on each copy of the code."""

import hashlib

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

from ctperf import InvalidInput, InvalidSignature
from ctperf._core import ffi, lib
from ctperf.crypto import curves, ecdsa
from ctperf.crypto._ecdsa.domains import DOMAINS
from ctperf.crypto.ecdsa import PrivateKey, PublicKey
from support.nist import NIST, cavp, hashed_points, rfc6979
from support.suites import cases

pytestmark = pytest.mark.usefixtures("implementation")
each_curve = pytest.mark.parametrize("curve", NIST)


def accepts(key, signature, message, **options):
    try:
        key.verify(signature, message, **options)
    except InvalidSignature:
        return False
    return True


@each_curve
def test_rfc6979(curve):
    for c in rfc6979(curve):
        key = PrivateKey.from_int(curve, c.d)
        assert key.public_key().xy() == c.Q
        assert key.sign(c.message, hash=c.hash) == encode_dss_signature(c.r, c.s)
        key.public_key().verify(encode_dss_signature(c.r, c.s), c.message, hash=c.hash)


@each_curve
def test_cavp_signing(curve):
    """Only C takes a chosen nonce."""
    domain = DOMAINS[curve]
    for c in cavp("SigGen.txt", curve):
        d, k, r, s = (n.to_bytes(domain.size) for n in (c.d, c.k, c.R, c.S))
        digest, out = hashlib.new(c.hash, c.Msg).digest(), ffi.new("uint8_t[]", 2 * domain.size)
        assert not lib.ctp_ecdsa_sign_with_nonce(domain.native, out, d, k, digest, len(digest))
        assert bytes(out) == r + s
        PublicKey.from_xy(curve, c.Qx, c.Qy).verify(r + s, c.Msg, hash=c.hash, format="fixed")


@each_curve
def test_a_nonce_that_makes_s_zero_is_refused(curve):
    """With s = 0, anyone could solve e + r d = 0 for the key."""
    domain, c = DOMAINS[curve], cavp("SigGen.txt", curve)[0]
    order, digest = curves.get(curve).order, bytes(range(20))
    d = -int.from_bytes(digest) * pow(c.R, -1, order) % order
    key, nonce = d.to_bytes(domain.size), c.k.to_bytes(domain.size)
    out = ffi.new("uint8_t[]", 2 * domain.size)
    status = lib.ctp_ecdsa_sign_with_nonce(domain.native, out, key, nonce, digest, len(digest))
    assert (status, any(out)) == (lib.CTP_ECDSA_UNUSABLE_NONCE, False)


@each_curve
def test_cavp_verification(curve):
    for c in cavp("SigVer.rsp", curve):
        key, signature = PublicKey.from_xy(curve, c.Qx, c.Qy), encode_dss_signature(c.R, c.S)
        assert accepts(key, signature, c.Msg, hash=c.hash) == c.Result.startswith("P")


@each_curve
def test_cavp_keys(curve):
    for c in cavp("KeyPair.rsp", curve):
        assert PrivateKey.from_int(curve, c.d).public_key().xy() == (c.Qx, c.Qy)
    for c in cavp("PKV.rsp", curve):
        if c.Result.startswith("P"):
            assert PublicKey.from_xy(curve, c.Qx, c.Qy).xy() == (c.Qx, c.Qy)
        else:
            with pytest.raises(InvalidInput, match="canonical" if "range" in c.Result else "curve"):
                PublicKey.from_xy(curve, c.Qx, c.Qy)


@each_curve
def test_cavp_exchange(curve):
    for c in cavp("KAS_ECC_CDH_PrimitiveTest.txt", curve):
        key = PrivateKey.from_int(curve, c.dIUT)
        assert key.public_key().xy() == (c.QIUTx, c.QIUTy)
        shared = key.exchange(PublicKey.from_xy(curve, c.QCAVSx, c.QCAVSy))
        assert shared == c.ZIUT.to_bytes(DOMAINS[curve].size)


@pytest.mark.parametrize("curve", ["P-256", "P-384", "P-521"])
def test_rfc9380(curve):
    group = curves.get(curve)
    for kind, function in (("RO", group.hash), ("NU", group.encode)):
        for c in hashed_points(curve, kind):
            assert [group.map(u).xy() for u in c.u] == c.Q
            assert function(c.message, dst=c.dst).xy() == c.P


def test_our_maps_and_hashes():
    for c in cases("ours", "hash_to_curve", "map"):
        assert curves.get(c.curve).map(int.from_bytes(c.u)).to_bytes(compressed=False) == c.point
    for c in cases("ours", "hash_to_curve", "hash"):
        group = curves.get(c.curve)
        assert group.hash(c.message, dst=c.dst).to_bytes(compressed=False) == c.RO
        assert group.encode(c.message, dst=c.dst).to_bytes(compressed=False) == c.NU


def test_our_encodings():
    causes = {"length": "must be .* bytes", "prefix": "must start with"}
    for c in cases("ours", "ecdsa", "decode"):
        if hasattr(c, "error") or c.point == b"\0":
            error = getattr(c, "error", "infinity")
            with pytest.raises(InvalidInput, match=causes.get(error, error)):
                PublicKey.from_bytes(c.curve, c.encoding)
        else:
            assert PublicKey.from_bytes(c.curve, c.encoding).to_bytes() == c.point


def test_our_sums():
    for c in cases("ours", "ecdsa", "add"):
        a, b = map(curves.get(c.curve).from_bytes, (c.a, c.b))
        assert (a + b).to_bytes() == c.sum, (c.curve, c.note)


def test_our_keys_and_secrets():
    for c in cases("ours", "ecdsa", "public_key"):
        key = PrivateKey.from_bytes(c.curve, c.private)
        assert key.public_key().to_bytes(compressed=True) == c.public
    for c in cases("ours", "ecdsa", "exchange"):
        peer = PublicKey.from_bytes(c.curve, c.public)
        assert PrivateKey.from_bytes(c.curve, c.private).exchange(peer) == c.shared


def test_our_signatures(monkeypatch):
    for c in cases("ours", "ecdsa", "sign"):
        key = PrivateKey.from_bytes(c.curve, c.private)
        monkeypatch.setattr(ecdsa, "_noise", lambda hedged, extra=c.extra: extra)
        options = {"hash": c.hash, "prehashed": True, "format": "fixed"}
        assert key.sign(c.digest, hedged=bool(c.extra), **options) == c.signature, (c.curve, c.note)


def test_our_verdicts():
    for c in cases("ours", "ecdsa", "verify"):
        key = PublicKey.from_bytes(c.curve, c.public)
        options = {"hash": c.hash, "prehashed": True, "format": "fixed"}
        assert accepts(key, c.signature, c.digest, **options) == c.valid, (c.curve, c.note)
