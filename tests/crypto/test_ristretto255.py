"""ristretto255 and its scalars against Sage on every back end, and the operators."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput
from ctperf._core import ffi, lib
from ctperf.crypto.ristretto255 import Element, Scalar, generator, identity, order
from ctperf.reference import ristretto255 as model
from ctperf.reference import scalar25519
from ctperf.reference.f25519 import to_bytes
from support.c25519 import agree, bytes32, bytes64, each_backend, scalar_bytes

integers = st.integers(-(2**300), 2**300) | st.sampled_from([0, 1, -1, order, order - 1])


@given(bytes64, bytes64, integers)
def test_group_operations(first, second, n):
    def compute():
        a, b = Element.from_uniform_bytes(first), Element.from_uniform_bytes(second)
        results = a, a + b, a - b, -a, a + a, a * n, Scalar.from_int(n) * b, generator * n
        return [element.to_bytes() for element in results], a == b, (a + b) - b == a

    P, Q = model.derive(first), model.derive(second)
    points = P, P + Q, P - Q, -P, P + P, P * n, Q * n, model.generator * n
    agree(compute, ([model.encode(point) for point in points], model.equal(P, Q), True))


@given(bytes64, scalar_bytes)
def test_unreduced_scalars_and_overlap(uniform, scalar):
    def compute():
        point = ffi.new("ctp_ristretto255 *")
        memory = ffi.cast("uint8_t *", point)

        def encode_in_place():
            lib.ctp_ristretto255_encode(memory, point)
            return bytes(memory[0:32])

        memory[0:64] = uniform
        lib.ctp_ristretto255_derive(point, memory)
        lib.ctp_ristretto255_mul(point, point, scalar)
        product = encode_in_place()
        assert lib.ctp_ristretto255_decode(point, memory)
        lib.ctp_ristretto255_add(point, point, point)
        lib.ctp_ristretto255_neg(point, point)
        doubled = encode_in_place()
        memory[0:32] = scalar
        lib.ctp_ristretto255_mul_base(point, memory)
        return product, doubled, encode_in_place()

    n, P = int.from_bytes(scalar, "little"), model.derive(uniform)
    agree(compute, tuple(map(model.encode, (P * n, P * (-2 * n), model.generator * n))))


@settings(max_examples=200)
@given(bytes32 | st.integers(0, 2**254 - 1).map(lambda half: to_bytes(2 * half)))
def test_decoding(encoding):
    def compute():
        point, out = ffi.new("ctp_ristretto255 *"), ffi.new("uint8_t[32]")
        valid = lib.ctp_ristretto255_decode(point, encoding)
        lib.ctp_ristretto255_encode(out, point)
        return valid, bytes(out)

    try:
        expected = 1, model.encode(model.decode(encoding))
    except ValueError:
        expected = 0, bytes(32)
    agree(compute, expected)


@settings(max_examples=200)
@given(scalar_bytes, scalar_bytes, scalar_bytes, bytes64, st.integers(0, 64))
def test_scalar_functions_with_the_output_anywhere(a, b, c, wide, offset):
    def run(function, content, *inputs):
        memory = ffi.new("uint8_t[96]", content)
        function(memory + offset, *(memory + start for start in inputs))
        return bytes(memory[offset : offset + 32])

    x, y, z, w = map(scalar25519.from_bytes, (a, b, c, wide))
    agree(lambda: run(lib.ctp_scalar25519_muladd, a + b + c, 0, 32, 64), to_bytes(x * y + z))
    agree(lambda: run(lib.ctp_scalar25519_reduce, wide, 0), to_bytes(w))
    agree(lambda: run(lib.ctp_scalar25519_inv, a, 0), to_bytes(scalar25519.inverse(x)))


@given(integers, integers)
def test_scalar_operators(m, n):
    def results(a, b):
        quotients = [a / b, m / b, a / n] if b else []
        return [int(r) for r in (a + b, a - b, a * b, -a, m + b, m - b, m * b, a - n, *quotients)]

    a, b = Scalar.from_int(m), Scalar.from_int(n)
    assert results(a, b) == results(scalar25519.Scalar(m), scalar25519.Scalar(n))
    assert (a == b) == ((m - n) % order == 0)
    assert Scalar.from_bytes(bytearray(a.to_bytes())) == a


def test_constants():
    assert order == scalar25519.order
    assert generator.to_bytes() == model.encode(model.generator)
    assert generator * order == identity != generator


def test_elements_outlive_a_change_of_back_end():
    total, count = identity, 0
    for _ in each_backend():
        total, count = total + generator * 3, count + 3
    assert total.to_bytes() == model.encode(model.generator * count)


def test_equal_elements_hash_and_pickle_alike():
    element = generator * Scalar.generate()
    twin = pickle.loads(pickle.dumps(element))
    assert len({element, twin, element + generator - generator}) == 1
    assert element.to_bytes().hex() in repr(element)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Scalar.from_bytes(to_bytes(order)), InvalidInput, "below the order"),
        (lambda: Scalar.from_bytes(bytearray(b"\xff" * 32)), InvalidInput, "below the order"),
        (lambda: Scalar.from_bytes(bytes(64)), InvalidInput, "must be 32 bytes"),
        (lambda: Scalar.from_int(1.0), TypeError, "must be int"),
        (lambda: Scalar.from_int(order).inverse(), InvalidInput, "no inverse"),
        (lambda: Scalar.from_int(1) / 0, InvalidInput, "no inverse"),
        (lambda: Element.from_uniform_bytes(bytes(32)), InvalidInput, "must be 64 bytes"),
        (lambda: Element(), TypeError, "named constructor"),
        (lambda: generator * generator, TypeError, "unsupported operand"),
        (lambda: generator * 2.0, TypeError, "unsupported operand"),
        (lambda: generator + Scalar.from_int(1), TypeError, "unsupported operand"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_from_int_takes_the_integers_of_numpy():
    assert int(Scalar.from_int(np.int64(-1))) == order - 1
