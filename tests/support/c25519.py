"""What the tests of the C library on Curve25519 share."""

from hypothesis import strategies as st

from ctperf import InvalidInput, InvalidSignature
from ctperf.crypto import ed25519
from ctperf.reference.suites.inputs import digit_patterns
from ctperf.reference.suites.scalar25519 import edges

from .cpu import RUNNABLE, running


def each_backend():
    """Loop over the back ends inside a test, so that Sage computes each example once."""
    for name in RUNNABLE:
        with running(name):
            yield name


def agree(compute, expected):
    """Assert that every back end computes the expected value."""
    results = {name: compute() for name in each_backend()}
    assert results == dict.fromkeys(results, expected)


def little_endian(length):
    """Byte strings that are uniform, or made of extreme words."""
    word = st.sampled_from([0, 1, 2**63, 2**64 - 19, 2**64 - 1]) | st.integers(0, 2**64 - 1)
    words = st.lists(word, min_size=length // 8, max_size=length // 8)
    joined = words.map(lambda words: b"".join(w.to_bytes(8, "little") for w in words))
    return joined | st.binary(min_size=length, max_size=length)


bytes32, bytes64 = little_endian(32), little_endian(64)
scalar_bytes = bytes32 | st.sampled_from(
    [n.to_bytes(32, "little") for n in edges() + digit_patterns()]
)


def accepts(public, signature, message, **scheme):
    try:
        return ed25519.PublicKey.from_bytes(public).verify(signature, message, **scheme) is None
    except (InvalidInput, InvalidSignature):
        return False
