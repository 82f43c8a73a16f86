"""The boundary with C: odd arguments, buffers that change, and secrets that must not linger."""

import copy
import gc
import itertools
import pickle
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from ctperf import Error
from ctperf._core import ffi, lib
from ctperf.crypto import _memory, backends, ed25519, hashes, x25519
from ctperf.crypto.ristretto255 import Element, Scalar, generator
from support.arguments import Liar, LyingInt, strange_arguments
from support.suites import cases

SEED = bytes(range(1, 32)) + b"\x07"
SIGNER, AGREER = ed25519.PrivateKey.from_bytes(SEED), x25519.PrivateKey.from_bytes(SEED)
SECRETS = [SIGNER, AGREER, Scalar.from_bytes(SEED)]


def odd_values():
    return [*strange_arguments(), *SECRETS, SIGNER.public_key(), AGREER.public_key(), generator]


def entry_points():
    values = [*SECRETS, SIGNER.public_key(), AGREER.public_key(), generator, hashes.new("sha512")]
    for value in values:
        for name in dir(value):
            operator = name.strip("_").removeprefix("r") in ("add", "sub", "mul", "truediv", "eq")
            if (operator or not name.startswith("_")) and callable(getattr(value, name)):
                yield getattr(value, name)
    yield from (x25519.exchange, hashes.new)
    yield lambda a, b: SIGNER.sign(bytes(64), context=a, prehashed=b)
    yield lambda a, b: SIGNER.sign(a, prehashed=b)
    yield lambda a, b: ed25519.verify_batch(a, b, [b""])
    yield lambda a, b: ed25519.verify_batch([a], [bytes(64)], [b])


def test_any_arguments_give_a_result_or_a_clear_error():
    values, results = odd_values(), 0
    for function in entry_points():
        for count in (1, 2):
            for arguments in itertools.product(values, repeat=count):
                with suppress(Error, TypeError):
                    function(*arguments)
                    results += 1
    assert results > 500


def test_lengths_are_measured_and_not_asked_for():
    assert SIGNER.sign(Liar(b"abc")) == SIGNER.sign(b"abc")
    assert hashes.new("sha512", Liar(b"abc")).digest() == hashes.new("sha512", b"abc").digest()
    assert generator * LyingInt(2) == generator + generator
    for load in (ed25519.PrivateKey, ed25519.PublicKey, x25519.PrivateKey, Scalar, Element):
        with pytest.raises(Error, match="must be 32 bytes, not 3"):
            load.from_bytes(Liar(b"abc"))


@pytest.mark.parametrize("present", [lambda data: data, lambda data: memoryview(data).toreadonly()])
def test_signing_never_reads_a_buffer_that_can_change(monkeypatch, present):
    message, expected = bytearray(b"first"), SIGNER.sign(b"first")

    def sign_after_another_thread_wrote(*arguments):
        message[:] = b"other"
        lib.ctp_ed25519_sign(*arguments)

    monkeypatch.setattr(
        ed25519, "lib", SimpleNamespace(ctp_ed25519_sign=sign_after_another_thread_wrote)
    )
    assert SIGNER.sign(present(message)) == expected
    assert message == b"other"


@contextmanager
def meanwhile(action):
    stop = threading.Event()

    def repeat():
        while not stop.wait(0.0001):
            action()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_another_thread_may_change_the_back_end():
    signed = cases("pyca", "ed25519", "sign")[:200]
    names = itertools.cycle(backends.available())
    with backends.using(backends.current()), meanwhile(lambda: backends.select(next(names))):
        for case in signed:
            assert ed25519.PrivateKey.from_bytes(case.seed).sign(case.message) == case.signature
        columns = (
            [getattr(case, name) for case in signed] for name in ("public", "signature", "message")
        )
        ed25519.verify_batch(*columns)


def test_a_key_does_not_follow_the_buffer_it_came_from():
    for value in SECRETS:
        buffer = bytearray(SEED)
        loaded = type(value).from_bytes(buffer)
        buffer.clear()
        assert loaded == value
        assert loaded != type(value).from_bytes(bytes(32))
        assert loaded.to_bytes() == SEED


@pytest.mark.parametrize("ctype", ["uint8_t[32]", "ctp_ed25519_key *", "ctp_sha512_context *"])
def test_memory_is_wiped_on_release(ctype):
    # Its neighbours keep the freed block's page in use, so it can still be read.
    owners = [_memory.wiped(ctype)() for _ in range(9)]
    size = len(ffi.buffer(owners[4]))
    ffi.memmove(owners[4], b"\xa7" * size, size)
    block = ffi.buffer(ffi.cast("char *", ffi.cast("uintptr_t", owners[4])), size)
    seen = bytearray(size)
    assert block[:] == b"\xa7" * size
    del owners[4]
    seen[:] = block
    assert b"\xa7" * 4 not in seen


def test_draining_wipes():
    array = ffi.new("uint8_t[]", [1, 2, 3])
    assert (_memory.drain(array), list(array)) == (b"\1\2\3", [0, 0, 0])


def test_wiped_memory_starts_as_its_content_and_zeros():
    assert _memory.export(_memory.new_32_bytes(b"ab")) == b"ab" + bytes(30)
    with pytest.raises(ValueError, match="33 bytes in 32"):
        _memory.new_32_bytes(bytes(33))


def test_secrets_live_only_in_wiped_memory():
    wiped_type = type(_memory.new_32_bytes())
    assert wiped_type is not type(ffi.new("uint8_t[32]"))
    for value in (*SECRETS, generator * 2, hashes.new("sha512", SEED)):
        held = [
            part for part in gc.get_referents(value) if isinstance(part, ffi.CData | bytes | int)
        ]
        assert {type(part) for part in held} == {wiped_type}


@pytest.mark.parametrize("value", SECRETS, ids=repr)
def test_secrets_do_not_show_or_pickle(value):
    assert repr(value) in ("<ed25519.PrivateKey>", "<x25519.PrivateKey>", "<ristretto255.Scalar>")
    assert str(value) == repr(value)
    assert copy.copy(value) == copy.deepcopy(value) == value
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        with pytest.raises(TypeError, match="is secret"):
            pickle.dumps(value, protocol)


def test_public_keys_pickle_and_hash():
    for key in (SIGNER.public_key(), AGREER.public_key()):
        assert len({key, pickle.loads(pickle.dumps(key))}) == 1
    assert x25519.PublicKey.from_bytes(SIGNER.public_key().to_bytes()) != SIGNER.public_key()
    assert SIGNER != AGREER
