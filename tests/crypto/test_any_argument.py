"""Each parameter of each public function, spoilt in a call that is otherwise good."""

import inspect
from functools import cache

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ctperf import crypto
from ctperf.crypto import (
    backends,
    blind_rsa,
    bls,
    ciphers,
    curves,
    dsa,
    ecdsa,
    ed25519,
    hash_to_curve,
    hashes,
    pbrsa,
    ristretto255,
    rsa,
    x25519,
)
from support.arguments import anything, call, left_out, spoil, strange_arguments
from support.rsa import key as rsa_key
from support.rsa import numbers
from support.suites import cases

SEED, TEXT = bytes(range(1, 33)), b"text"


def key_files(key, **options):
    for each in (key, key.public_key()):
        yield from (call(each.to_der), call(each.to_pem))
        yield call(each.from_der, each.to_der(), **options)
        yield call(each.from_pem, each.to_pem(), **options)


def signing(key):
    yield call(key.sign, TEXT)
    yield call(key.public_key().verify, key.sign(TEXT), TEXT)


def raw(*values, before=()):
    return (call(each.from_bytes, *before, each.to_bytes()) for each in values)


def curve25519():
    signer, agreer = ed25519.PrivateKey.from_bytes(SEED), x25519.PrivateKey.from_bytes(SEED)
    for key in (signer, agreer):
        yield from (*key_files(key), *raw(key, key.public_key()))
    yield from signing(signer)
    yield call(ed25519.verify_batch, [signer.public_key()], [signer.sign(TEXT)], [TEXT])
    yield from (call(agreer.exchange, agreer.public_key()), call(x25519.exchange, SEED, SEED))
    for value in (ristretto255.generator, ristretto255.Scalar.from_int(2)):
        yield from (*raw(value), call(value.from_uniform_bytes, SEED * 2))
    yield call(ristretto255.Scalar.from_int, 2)
    for function in (hash_to_curve.curve25519, hash_to_curve.edwards25519):
        yield call(function, TEXT, dst=TEXT)
    yield from (call(backends.select, backends.current()), call(backends.using, backends.current()))


def ecdsa_and_dsa():
    key = ecdsa.PrivateKey.from_bytes("P-256", SEED)
    public = key.public_key()
    yield from (*key_files(key), *signing(key), *raw(key, public, before=["P-256"]))
    yield from (call(key.from_int, "P-256", 2), call(key.generate), call(key.exchange, public))
    yield from (call(public.from_xy, "P-256", *public.xy()), call(public.to_bytes))
    p, q, g, x, y = (int.from_bytes(getattr(cases("ours", "dsa", "keys")[0], n)) for n in "pqgxy")
    key = dsa.PrivateKey.from_numbers(p, q, g, x)
    yield from (*key_files(key), *signing(key), call(key.generate, 1))
    yield from (call(key.from_numbers, p, q, g, x), call(dsa.PublicKey.from_numbers, p, q, g, y))


def rsa_family():
    for module, variant in ((rsa, None), (blind_rsa, 0), (pbrsa, 0)):
        options = {} if variant is None else {"variant": next(iter(module.VARIANTS))}
        key, k = rsa_key(**options), numbers(module.__name__.split(".")[-1])
        public = key.public_key()
        yield from (*key_files(key, **options), call(key.generate, 1))
        yield call(key.from_primes, k.p, k.q, k.e, **options)
        yield call(key.from_numbers, k.n, k.e, k.d, **options)
        yield call(public.from_numbers, k.n, k.e, **options)
        if module is rsa:
            yield from signing(key)
            continue
        info = {"info": TEXT} if module is pbrsa else {}
        blinded, state = public.blind(TEXT, **info)
        answer = key.blind_sign(blinded, **info)
        token = public.finalize(state, answer)
        yield from (call(public.blind, TEXT, **info), call(key.blind_sign, blinded, **info))
        yield from (call(public.finalize, state, answer), *raw(state))
        yield call(public.verify, token.signature, TEXT, prefix=token.prefix, **info)
    yield from (call(public.derive, **info), call(public.frame, TEXT, prefix=token.prefix, **info))
    yield from (call(key.derive, **info), call(key.derive(**info).blind_sign, blinded))


def bls_signatures():
    key = bls.PrivateKey.from_seed(SEED)
    public, signature = key.public_key(), key.sign(TEXT)
    yield from (*signing(key), *raw(key, public), call(key.from_seed, SEED), call(key.generate))
    yield call(public.verify_possession, key.prove_possession())
    yield from (call(bls.aggregate, [signature]), call(bls.aggregate_keys, [public]))
    yield call(bls.verify_aggregate, [public], signature, [TEXT])
    yield call(bls.verify_batch, [public], [signature], [TEXT])


def curve_objects():
    yield call(curves.get, "P-256")
    for group in (curves.get("P-256").G1, curves.get("Jubjub").G1, curves.get("BLS12-381").G2):
        P, field = group.generator, group.field
        yield from (call(group.from_bytes, P.to_bytes()), call(group.from_xy, *P.xy()))
        yield from (call(P.mul_vartime, 2), call(P.to_bytes), call(group.msm_vartime, [P], [2]))
        yield from (call(group.from_sage, P.to_sage()), call(field.from_sage, field.one.to_sage()))
        yield call(field.from_bytes, field.one.to_bytes())
    yield from (call(method, TEXT, dst=TEXT) for method in (group.hash, group.encode))
    yield from (call(group.map, field.one), call(group.Fr.from_uniform_bytes, SEED * 2))
    curve = curves.get("BLS12-381")
    pairs, GT = [(curve.G1.generator, P)], curve.GT
    for method in (curve.miller_loop, curve.multi_pairing, curve.pairing_check):
        yield call(method, pairs)
    yield call(curve.pairing, *pairs[0])
    yield call(curve.final_exponentiation, curve.miller_loop(pairs))
    yield call(GT.from_bytes, GT.generator.to_bytes())
    yield call(GT.from_element, GT.generator.element())
    yield call(GT.from_sage, GT.generator.to_sage())


def symmetric():
    key, nonce = SEED[:16], SEED[:8]
    aes, mac, shake = ciphers.AES(key), ciphers.UMAC(key), hashes.new("shake_128")
    yield from (call(ciphers.AES, key), call(aes.encrypt, SEED), call(aes.decrypt, SEED))
    for kind, function, start in (
        (ciphers.AESCTR, ciphers.aes_ctr, (key, key)),
        (ciphers.Salsa20, ciphers.salsa20, (SEED, nonce)),
    ):
        stream = kind(*start)
        yield from (call(kind, *start), call(function, *start, TEXT), call(stream.update, TEXT))
        yield call(stream.update_into, TEXT, bytearray(TEXT))
    yield from (call(ciphers.UMAC, key), call(ciphers.umac, key, nonce, TEXT))
    yield from (call(mac.digest, nonce), call(mac.verify, mac.digest(nonce), nonce))
    yield from (call(mac.copy().update, TEXT), call(ciphers.xor, TEXT, TEXT))
    yield from (call(hashes.new, "sha256"), call(hashes.hmac, key, TEXT), call(hashes.hkdf, key, 9))
    yield from (call(getattr(hashes, name)) for name in hashes.__all__ if name.startswith("sha"))
    yield from (call(shake.update, TEXT), call(shake.digest, 9), call(shake.hexdigest, 9))
    yield call(hash_to_curve.expand_message, TEXT, 9, dst=TEXT)


FAMILIES = (curve25519, ecdsa_and_dsa, rsa_family, bls_signatures, curve_objects, symmetric)


@cache
def good_calls(family):
    return list(family())


def searches_for_primes(function):
    """Such a call is given a size that is refused."""
    return "bits" in inspect.signature(function).parameters


@pytest.mark.parametrize("family", FAMILIES)
def test_the_good_calls_are_good(family):
    for function, arguments, options in good_calls(family):
        if not searches_for_primes(function):
            function(*arguments, **options)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=25)
@given(values=st.lists(anything, min_size=1, max_size=2))
@example(values=strange_arguments())
def test_a_spoilt_call_gives_a_result_or_a_clear_error(family, values):
    spoil(good_calls(family), values)


def test_every_public_function_with_a_parameter_is_called():
    modules = [getattr(crypto, name) for name in crypto.__all__]
    assert left_out(modules, [each for family in FAMILIES for each in good_calls(family)]) == []
