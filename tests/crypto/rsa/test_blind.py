"""Both blind protocols as their users meet them."""

import hashlib
import itertools
import mmap
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicNumbers

from ctperf import Error, InvalidInput, InvalidSignature
from ctperf._core import lib
from ctperf.crypto import blind_rsa, pbrsa, rsa
from ctperf.crypto._rsa import arithmetic, primes
from ctperf.reference.pbrsa import is_safe_prime
from support.rsa import MODULES, VARIANTS, key, numbers, protocol_of

INFO = b"tier=gold"
SK = key(pbrsa.VARIANTS[0])
PK = SK.public_key()
each_variant = pytest.mark.parametrize("variant", VARIANTS)


def metadata(key, info=INFO):
    return {"info": info} if key.variant in pbrsa.VARIANTS else {}


def issue(sk, message=b"message", info=INFO):
    pk = sk.public_key()
    blinded, state = pk.blind(message, **metadata(sk, info))
    token = pk.finalize(state, sk.blind_sign(blinded, **metadata(sk, info)))
    pk.verify(token.signature, message, prefix=token.prefix, **metadata(sk, info))
    return blinded, token


@each_variant
def test_cryptography_verifies_a_token_as_ordinary_pss(variant):
    pk, (_, token) = key(variant).public_key(), issue(key(variant))
    e, signed = pk.e, token.prefix + b"message"
    if metadata(pk):
        e, signed = pk.derive(info=INFO).e, b"msg\0\0\0\x09" + INFO + signed
        assert pk.frame(b"message", info=INFO, prefix=token.prefix) == signed
        pk.derive(info=INFO).verify(token.signature, signed)
    pss = padding.PSS(padding.MGF1(hashes.SHA384()), 0 if "ZERO" in variant else 48)
    RSAPublicNumbers(e, pk.n).public_key().verify(token.signature, signed, pss, hashes.SHA384())


@each_variant
def test_what_is_random(variant):
    (first_request, first), (second_request, second) = issue(key(variant)), issue(key(variant))
    assert first_request != second_request
    assert (first == second) == variant.endswith("PSSZERO-Deterministic")
    assert len(first.prefix) == (32 if variant.endswith("Randomized") else 0)


def test_a_token_is_valid_in_its_own_variant_only():
    for made, checked in itertools.permutations(VARIANTS[:4] + VARIANTS[4:5], 2):
        token = issue(key(made))[1]
        pk = MODULES[protocol_of(checked)].PublicKey.from_numbers(PK.n, variant=checked)
        with pytest.raises(InvalidSignature):
            pk.verify(token.signature, b"message", prefix=token.prefix, **metadata(pk))


def test_bytes_cannot_pass_from_the_prefix_to_the_message():
    token = issue(SK)[1]
    with pytest.raises(InvalidSignature, match="prefix must be 32 bytes"):
        PK.verify(
            token.signature, token.prefix[31:] + b"message", info=INFO, prefix=token.prefix[:31]
        )


def test_a_modulus_that_does_not_fill_its_last_byte():
    k = numbers("rsa", 1)
    sk = blind_rsa.PrivateKey.from_primes(k.p, k.q)
    assert [len(issue(sk)[1].signature) for _ in range(5)] == [257] * 5


@each_variant
def test_a_saved_state_finishes_elsewhere(variant):
    sk, module = key(variant), MODULES[protocol_of(variant)]
    blinded, state = sk.public_key().blind(b"message", **metadata(sk))
    answer, saved = sk.blind_sign(blinded, **metadata(sk)), state.to_bytes()
    pk = module.PublicKey.from_pem(sk.public_key().to_pem(), variant=variant)
    restored = module.BlindingState.from_bytes(bytearray(saved))
    assert restored.to_bytes() == saved
    with pytest.raises(InvalidSignature):
        pk.finalize(restored, blinded)
    assert pk.finalize(restored, answer) == sk.public_key().finalize(state, answer)


def test_the_format_of_a_saved_state_is_that_of_the_manual():
    prefix, r = bytes(range(32)), 5
    _, state = PK._blind_with(b"message", INFO, prefix, bytes(48), r.to_bytes(256))
    body = b"ctperf blinding state\0\1\4" + hashlib.sha256(PK.n.to_bytes(256) + b"\1\0\1").digest()
    body += prefix + hashlib.sha384(b"msg\0\0\0\x09" + INFO + prefix + b"message").digest()
    body += b"\1\0" + pow(r, -1, PK.n).to_bytes(256) + INFO
    assert state.to_bytes() == body + hashlib.sha256(body).digest()


def test_any_damage_to_a_saved_state_is_noticed():
    saved = PK.blind(b"", info=INFO)[1].to_bytes()
    for i in range(len(saved)):
        for damaged in (saved[:i], saved[:i] + bytes([saved[i] ^ 2]) + saved[i + 1 :]):
            with pytest.raises(InvalidInput, match=r"not a saved|has version 3|damaged or cut"):
                pbrsa.BlindingState.from_bytes(damaged)


def test_secrets_do_not_show():
    state = PK.blind(b"", info=INFO)[1]
    assert (repr(SK), repr(state)) == ("<pbrsa.PrivateKey>", "<pbrsa.BlindingState>")
    for secret in (SK, SK.derive(info=INFO), state, key()):
        with pytest.raises(TypeError, match="is secret"):
            pickle.dumps(secret)
    for public in (PK, key().public_key(), issue(SK)[1]):
        assert pickle.loads(pickle.dumps(public)) == public


def test_threads_share_a_key():
    infos = [b"%d" % (i % 30) for i in range(60)]
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda info: issue(SK, info=info)[1], infos))) == len(infos)


def test_signing_does_the_same_work_whatever_others_have_asked(monkeypatch):
    calls = []

    class Recorded:
        def __getattr__(self, name):
            calls.append(name)
            return getattr(lib, name)

    def work(sign, **info):
        calls.clear()
        sign(bytes(range(128)) * 2, **info)
        return calls.copy()

    sk = pbrsa.PrivateKey.from_primes(K.p, K.q)
    signer = sk.derive(info=INFO)
    monkeypatch.setattr(arithmetic, "lib", Recorded())
    first, again, new = (work(sk.blind_sign, info=info) for info in (b"a", b"a", b"b"))
    assert first == again == new == work(sk.blind_sign, info=INFO)
    assert "ctp_rsa_derive" in first
    assert "ctp_rsa_derive" not in work(signer.blind_sign)


def test_a_signer_serves_one_info():
    info = bytearray(INFO)
    signer = SK.derive(info=info)
    info.clear()
    assert (signer.info, repr(signer)) == (INFO, "<pbrsa.Signer>")
    blinded, state = PK.blind(b"message", info=INFO)
    token = PK.finalize(state, signer.blind_sign(blinded))
    assert PK.verify(token.signature, b"message", info=INFO, prefix=token.prefix) is None
    blinded, state = PK.blind(b"message", info=b"tier=iron")
    with pytest.raises(InvalidSignature, match="other info"):
        PK.finalize(state, signer.blind_sign(blinded))


@pytest.fixture
def seeded(monkeypatch):
    """The length of a search is then the same every time."""
    rng = Random(5)
    monkeypatch.setattr(primes, "seed", lambda: rng.randbytes(32))


def test_generation(seeded):
    reports = []
    sk = pbrsa.PrivateKey.generate(progress=reports.append)
    assert (sk.public_key().bits, sk.variant) == (2048, "RSAPBSSA-SHA384-PSS-Randomized")
    native = sk._factors.native
    assert all(is_safe_prime(int.from_bytes(bytes(prime))) for prime in (native.p, native.q))
    assert [report.tested for report in reports] == list(range(1, len(reports) + 1))
    assert reports[-1].found == 2
    issue(sk)


@pytest.mark.parametrize("bits", [2048, 2049, 2063])
def test_the_modulus_has_exactly_the_size_asked(seeded, bits):
    sk = blind_rsa.PrivateKey.generate(bits)
    assert sk.public_key().n.bit_length() == bits
    issue(sk)


def test_ctrl_c_ends_a_search(seeded):
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            pbrsa.PrivateKey.generate(4096)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def test_metadata_of_four_gigabytes():
    never_read = mmap.mmap(-1, 2**32, mmap.MAP_PRIVATE, mmap.PROT_READ)
    with pytest.raises(InvalidInput, match=r"^message too long: "):
        PK.blind(b"", info=never_read)


K, STATE = numbers("pbrsa"), PK.blind(b"", info=INFO)[1]
PRIVATE, PUBLIC, DEFAULT = pbrsa.PrivateKey, pbrsa.PublicKey, {"variant": pbrsa.VARIANTS[0]}


def finalize_with(variant, index=0):
    return key(variant, index).public_key().finalize(STATE, bytes(256))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (
            lambda: PRIVATE.generate(3072),
            InvalidInput,
            "2048 or 4096 bits, not 3072: .*power of two",
        ),
        (lambda: PRIVATE.generate(1024), InvalidInput, "2048 or 4096 bits, not 1024$"),
        (lambda: PRIVATE.generate(10**5000), InvalidInput, "bits is far out of range"),
        (lambda: PRIVATE.generate("2048"), TypeError, "bits must be int"),
        (lambda: PRIVATE.generate(progress=1), TypeError, "progress must be callable"),
        (lambda: PRIVATE.generate(variant="PSS"), InvalidInput, "unknown variant 'PSS'; choose"),
        (lambda: PRIVATE.generate(variant=VARIANTS[4]), InvalidInput, "belongs to blind_rsa"),
        (lambda: PRIVATE.from_primes(K.p, K.q + 2), InvalidInput, "q is not prime"),
        (lambda: PRIVATE.from_primes(K.p, -K.q), InvalidInput, "q is negative"),
        (lambda: PRIVATE.from_primes(7, 11), InvalidInput, "the modulus has 7 bits"),
        (lambda: PRIVATE.from_primes(2**5000, 3), InvalidInput, "p is too large"),
        (lambda: PRIVATE.from_pem(SK.to_pem()), TypeError, "variant"),
        (lambda: PUBLIC.from_der(PK.to_der()), TypeError, "variant"),
        (lambda: PUBLIC.from_numbers(2**4094 + 1, **DEFAULT), InvalidInput, "a bit short"),
        (lambda: PUBLIC.from_numbers(K.n + 1, **DEFAULT), InvalidInput, "modulus is even"),
        (lambda: PK.blind("text", info=INFO), TypeError, "message must be bytes-like"),
        (lambda: PK.blind(b"", info=None), TypeError, "info must be bytes-like"),
        (lambda: PK.verify(bytes(256), b"", info=INFO), InvalidInput, "pass prefix=token.prefix"),
        (lambda: PK.finalize(STATE, b"\xff" * 256), InvalidInput, "not below the modulus"),
        (lambda: PK.finalize(STATE.to_bytes(), b""), TypeError, "must be pbrsa.BlindingState"),
        (lambda: finalize_with(VARIANTS[1]), InvalidInput, "made for RSAPBSSA-SHA384-PSS-Rand"),
        (lambda: finalize_with(VARIANTS[0], 1), InvalidInput, "made with another key"),
        (lambda: finalize_with(VARIANTS[4]), TypeError, "must be blind_rsa.BlindingState"),
        (lambda: blind_rsa.BlindingState.from_bytes(STATE.to_bytes()), InvalidInput, "to pbrsa"),
        (lambda: pbrsa.Signer(SK, INFO), TypeError, r"PrivateKey\.derive"),
        (lambda: PRIVATE(), TypeError, r"PrivateKey\.from_pem"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_any_arguments_give_a_result_or_a_clear_error():
    class Liar(bytes):
        def __len__(self):
            return 256

    released = memoryview(b"")
    released.release()
    values = [b"", Liar(b"abc"), bytearray(256), memoryview(bytes(512))[::2], b"\xff" * 600]
    values += [released, None, True, -1, 0, 1, 2, K.n, 2**9000, 1.5, "sha1", [], STATE, PK]
    results = 0
    for function in (
        PK.finalize,
        rsa.PrivateKey.from_primes,
        rsa.PublicKey.from_numbers,
        key().public_key().verify,
        lambda a, b: rsa.PrivateKey.from_numbers(K.n, a, b),
        lambda a, b: key().sign(a, salt_length=b),
        lambda a, b: key().sign(a, hash=b, prehashed=True),
        lambda a, b: PK.blind(a, info=b),
        lambda a, b: SK.blind_sign(a, info=b),
        lambda a, b: PK.verify(a, b"", info=b"", prefix=b),
    ):
        for arguments in itertools.product(values, repeat=2):
            with suppress(Error, TypeError):
                function(*arguments)
                results += 1
    assert results > 50
