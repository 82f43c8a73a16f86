"""The ciphers against PyCryptodome and libsodium: any chunking, placement and counter."""

import copy
import gc
import hashlib
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from Crypto.Cipher import AES, Salsa20
from Crypto.Util.strxor import strxor
from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf import Error, InvalidInput, InvalidSignature
from ctperf._core import ffi
from ctperf.crypto import _memory, backends, ciphers
from support.arguments import Liar, strange_arguments
from support.cpu import or_skipped

KEY, NONCE, BLOCK = bytes(range(16)), bytes(8), bytes(16)

each_backend = pytest.mark.parametrize("name", or_skipped(backends.available()))
some = settings(max_examples=40)


def noise(length, seed=0):
    return hashlib.shake_128(b"%d" % seed).digest(length)


def of_length(lengths):
    return st.builds(noise, lengths, st.integers(0, 2**32))


def keys(*sizes):
    return of_length(st.sampled_from(sizes))


def near_a_carry(bits):
    """Counters whose low bits soon run out."""

    def counter(high, width, before):
        return ((high >> width << width) - before) % 2**bits

    highs = st.just(0) | st.integers(0, 2**bits - 1)
    return st.builds(counter, highs, st.sampled_from([8, 16, 32, 64, 96]), st.integers(0, 40))


chunks = st.lists(of_length(st.integers(0, 70) | st.integers(0, 2200)), max_size=6)


def their_aes_ctr(key, counter, data):
    return AES.new(key, AES.MODE_CTR, nonce=b"", initial_value=counter).encrypt(data)


@each_backend
@some
@given(keys(16, 24, 32), of_length(st.integers(0, 40).map(lambda count: 16 * count)))
def test_aes_blocks(name, key, data):
    with backends.using(name):
        ours, theirs = ciphers.AES(key), AES.new(key, AES.MODE_ECB)
        assert ours.encrypt(data) == theirs.encrypt(data)
        assert ours.decrypt(data) == theirs.decrypt(data)


@each_backend
@some
@given(keys(16, 24, 32), near_a_carry(128), chunks)
def test_aes_ctr_in_chunks_while_the_counter_wraps(name, key, counter, chunks):
    with backends.using(name):
        ours = b"".join(map(ciphers.AESCTR(key, counter.to_bytes(16)).update, chunks))
    assert ours == their_aes_ctr(key, counter, b"".join(chunks))


@each_backend
@some
@given(keys(16, 32), keys(8), st.integers(0, 20), chunks)
def test_salsa20_in_chunks(name, key, nonce, counter, chunks):
    with backends.using(name):
        ours = b"".join(map(ciphers.Salsa20(key, nonce, counter=counter).update, chunks))
    theirs = Salsa20.new(key, nonce).encrypt(bytes(64 * counter) + b"".join(chunks))
    assert ours == theirs[64 * counter :]


@settings(max_examples=20)
@given(keys(16, 32), near_a_carry(64), chunks)
def test_salsa20_while_the_counter_wraps(key, counter, chunks):
    from ctperf.reference.symmetric import salsa20  # PyCryptodome cannot start at a counter

    expected = salsa20.encrypt(key, NONCE, b"".join(chunks), counter)
    for name in backends.available():
        with backends.using(name):
            stream = ciphers.Salsa20(key, NONCE, counter=counter)
            assert b"".join(map(stream.update, chunks)) == expected


@some
@given(st.sampled_from([4, 8, 12, 16]), of_length(st.integers(1, 16)), chunks)
def test_umac_in_chunks_with_tags_on_the_way(size, nonce, chunks):
    from ctperf.reference.symmetric import umac

    expected = [umac.tag(KEY, nonce, part, size) for part in itertools.accumulate(chunks)]
    for name in backends.available():
        with backends.using(name):
            running = ciphers.UMAC(KEY, tag_length=size)
            assert [running.update(chunk) or running.digest(nonce) for chunk in chunks] == expected


places = st.integers(0, 3) | st.integers(0, 1500)


@each_backend
@some
@given(st.integers(0, 1400), places, places, places)
def test_unaligned_and_overlapping_buffers(name, length, a, b, out):
    start = noise(3000)
    first, second = start[a : a + length], start[b : b + length]
    for write, expected in [
        (ciphers.AESCTR(KEY, BLOCK).update_into, their_aes_ctr(KEY, 0, first)),
        (ciphers.Salsa20(KEY, NONCE).update_into, Salsa20.new(KEY, NONCE).encrypt(first)),
        (None, strxor(first, second) if length else b""),
    ]:
        memory = memoryview(bytearray(start))
        source, other, target = (memory[at : at + length] for at in (a, b, out))
        with backends.using(name):
            write(source, target) if write else ciphers.xor(source, other, out=target)
        assert memory == start[:out] + expected + start[out + length :]


def test_a_state_outlives_a_change_of_back_end():
    aes, salsa, mac = ciphers.AESCTR(KEY, BLOCK), ciphers.Salsa20(KEY, NONCE), ciphers.UMAC(KEY)
    pieces = []
    for name in backends.available():
        with backends.using(name):
            pieces.append(salsa.update(aes.update(bytes(1001))))
            mac.update(pieces[-1])
    whole = b"".join(pieces)
    assert whole == Salsa20.new(KEY, NONCE).encrypt(their_aes_ctr(KEY, 0, bytes(len(whole))))
    mac.verify(ciphers.umac(KEY, NONCE, whole), NONCE)


def test_threads_never_share_key_stream():
    stream, size = ciphers.AESCTR(KEY, BLOCK), 1001
    with ThreadPoolExecutor(4) as pool:
        pieces = list(pool.map(stream.update, [bytes(size)] * 2000))
    whole = their_aes_ctr(KEY, 0, bytes(2000 * size))
    assert sorted(pieces) == sorted(whole[i : i + size] for i in range(0, len(whole), size))


@pytest.mark.parametrize("size", [4, 8, 12, 16])
def test_every_bit_of_a_tag_counts(size):
    mac = ciphers.UMAC(KEY, b"data", tag_length=size)
    tag, fork = mac.digest(NONCE), mac.copy()
    fork.update(b"more")
    assert mac.verify(tag, NONCE) is None
    forgeries = [(int.from_bytes(tag) ^ 1 << bit).to_bytes(size) for bit in range(8 * size)]
    for checker, forged, nonce in [
        *((mac, forged, NONCE) for forged in forgeries),
        (mac, tag, b"another!"),
        (fork, tag, NONCE),
    ]:
        with pytest.raises(InvalidSignature):
            checker.verify(forged, nonce)


@pytest.mark.parametrize("first", ["digest", "verify"])
def test_a_key_keeps_to_the_length_of_its_first_nonce(first):
    keyed, tag = ciphers.UMAC(KEY), ciphers.umac(KEY, b"\1", b"")
    assert tag == ciphers.umac(KEY, b"\1\0", b"")  # the RFC pads with zeros
    earlier = keyed.copy()
    keyed.copy().digest(b"\1") if first == "digest" else keyed.copy().verify(tag, b"\1")
    for mac in (keyed, earlier, keyed.copy()):
        with pytest.raises(InvalidInput, match=r"nonce must be 1 bytes, .* not 2"):
            mac.digest(b"\1\0")
        with pytest.raises(InvalidSignature, match=r"nonce must be 1 bytes, .* not 2"):
            mac.verify(tag, b"\1\0")
        assert mac.digest(b"\1") == tag


def test_a_forgery_does_not_choose_the_length_of_nonces():
    mac = ciphers.UMAC(KEY)
    with pytest.raises(InvalidSignature, match="does not match"):
        mac.verify(bytes(16), b"odd")
    assert mac.verify(ciphers.umac(KEY, NONCE, b""), NONCE) is None


def test_a_copy_keeps_the_key_alive():
    fork = ciphers.UMAC(KEY, b"data").copy()
    gc.collect()
    assert fork.digest(NONCE) == ciphers.umac(KEY, NONCE, b"data")


def keyed():
    return (
        ciphers.AES(KEY),
        ciphers.AESCTR(KEY, BLOCK),
        ciphers.Salsa20(KEY, NONCE),
        ciphers.UMAC(KEY),
    )


@pytest.mark.parametrize("value", keyed(), ids=repr)
def test_keys_stay_hidden_in_wiped_memory(value):
    assert repr(value) == f"<ciphers.{type(value).__name__}>"
    held = [part for part in gc.get_referents(value) if isinstance(part, ffi.CData | bytes)]
    assert {type(part) for part in held} == {type(_memory.new_32_bytes())}
    for duplicate in (pickle.dumps, copy.copy, copy.deepcopy):
        with pytest.raises(TypeError, match="holds a key"):
            duplicate(value)


def into(out):
    return ciphers.Salsa20(KEY, NONCE).update_into(bytes(8), out)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: ciphers.AES(bytes(17)), InvalidInput, "key must be 16, 24 or 32 bytes, not 17"),
        (lambda: ciphers.AES(Liar(b"abc")), InvalidInput, "key must be .* not 3"),
        (lambda: ciphers.AES("k" * 16), TypeError, "key must be bytes-like, not str"),
        (lambda: ciphers.AES(KEY).decrypt(bytes(17)), InvalidInput, "multiple of 16 bytes, not 17"),
        (lambda: ciphers.aes_ctr(b"", BLOCK, b""), InvalidInput, "key must be .* not 0"),
        (lambda: ciphers.aes_ctr(KEY, bytes(12), b""), InvalidInput, "counter_block must be 16"),
        (lambda: ciphers.salsa20(bytes(24), NONCE, b""), InvalidInput, "16 or 32 bytes, not 24"),
        (lambda: ciphers.salsa20(KEY, bytes(24), b""), InvalidInput, "nonce must be 8 bytes"),
        (lambda: ciphers.Salsa20(KEY, NONCE, counter=2**64), InvalidInput, "counter must be 0 to"),
        (lambda: ciphers.Salsa20(KEY, NONCE, counter=-1), InvalidInput, "counter must be 0 to"),
        (lambda: ciphers.UMAC(bytes(32)), InvalidInput, "key must be 16 bytes, not 32"),
        (lambda: ciphers.UMAC(KEY, tag_length=128), InvalidInput, "12 or 16 bytes, not 128"),
        (lambda: ciphers.UMAC(KEY, tag_length=10**5000), InvalidInput, "tag_length must be"),
        (lambda: ciphers.umac(KEY, b"", b""), InvalidInput, "nonce must be 1 to 16 bytes, not 0"),
        (lambda: ciphers.umac(KEY, bytes(17), b""), InvalidInput, "nonce must be .* not 17"),
        (lambda: ciphers.UMAC(KEY).verify(bytes(8), NONCE), InvalidInput, "tag must be 16 bytes"),
        (lambda: ciphers.xor(b"ab", b"c"), InvalidInput, "as long as a, 2 bytes, not 1"),
        (lambda: into(bytearray(9)), InvalidInput, "out must be 8 bytes, not 9"),
        (lambda: into(bytes(8)), TypeError, "out must be a writable, contiguous"),
        (lambda: into(np.zeros(16, np.uint8)[::2]), TypeError, "writable, contiguous"),
        (lambda: into(np.array([None])), TypeError, "writable, contiguous"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_any_arguments_give_a_result_or_a_clear_error():
    functions = [getattr(ciphers, name) for name in ciphers.__all__]
    for value in keyed():
        methods = (getattr(value, name) for name in dir(value) if not name.startswith("_"))
        functions += filter(callable, methods)
    values, results = [*strange_arguments(), KEY, NONCE], 0
    for function, count in itertools.product(functions, (1, 2)):
        for arguments in itertools.product(values, repeat=count):
            with suppress(Error, TypeError):
                function(*arguments)
                results += 1
    assert results > 100
