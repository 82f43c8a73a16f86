"""Arguments that a public function must survive, and a way to throw them at each parameter."""

import array
import inspect
import re

import numpy as np
from hypothesis import strategies as st

from ctperf import Error
from ctperf._core import ffi


class Liar(bytes):
    def __len__(self):
        return 32

    def __bytes__(self):
        return b""


class LyingInt(int):
    def __mod__(self, other):
        return self

    def to_bytes(self, *arguments):
        return b""


def strange_arguments():
    released = memoryview(bytes(32))
    released.release()
    buffers = [kind(bytes(n)) for n in (0, 1, 32, 64) for kind in (bytes, bytearray, Liar)]
    buffers += [memoryview(bytes(64))[::2], memoryview(bytes(range(1, 33)))[::-1]]
    buffers += [array.array("I", range(32))]
    buffers += [np.zeros((4, 8), np.uint8).T, np.zeros((0, 3)), np.zeros(4, "M8[s]"), released]
    others = [None, True, -1, 32, 2**4000, LyingInt(5), 1.5, "", "a" * 32, "\ud800", "sha512"]
    others += [[], [0] * 32, [bytes(32)], [bytes(64)], [None], {}, object(), ffi.NULL, np.ones(3)]
    return buffers + others


atoms = st.one_of(
    st.binary(max_size=200),
    st.binary(max_size=200).map(lambda data: memoryview(bytearray(data))[::2]),
    st.integers(-300, 300),
    st.builds(lambda sign, bits: sign << bits, st.sampled_from((1, -1)), st.integers(62, 40000)),
    st.text(max_size=8),
    st.floats(),
)
anything = atoms | st.lists(atoms, max_size=2) | st.lists(st.tuples(atoms, atoms), max_size=2)


def call(function, *arguments, **options):
    return function, arguments, options


def spoil(calls, values):
    """Give each value to each parameter. Only our errors may come, or a TypeError that names it."""
    for function, arguments, options in calls:
        signature = inspect.signature(function)
        good = signature.bind(*arguments, **options).arguments
        for name in signature.parameters:
            for value in values:
                try:
                    function(**good | {name: value})
                except Error:
                    pass
                except TypeError as error:
                    # An item of a list may be named in the singular.
                    if not re.search(rf"\b{name.removesuffix('s')}s?\b", str(error)):
                        raise


def public_functions(modules):
    for module in modules:
        for value in (getattr(module, name) for name in module.__all__):
            names = [name for name in dir(value) if not name.startswith("_")]
            members = [getattr(value, name) for name in names] if inspect.isclass(value) else []
            for each in (value, *members):
                if inspect.isroutine(each) and getattr(each, "__module__", "").startswith("ctperf"):
                    yield each


def left_out(modules, calls):
    """Name the public functions that have a parameter, and are in none of the calls."""

    def plain(function):
        return getattr(function, "__func__", function)

    called = {plain(function) for function, _, _ in calls}
    return [
        function.__qualname__
        for function in public_functions(modules)
        if set(inspect.signature(function).parameters) - {"self"} and plain(function) not in called
    ]
