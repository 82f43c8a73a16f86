"""Passes buffers safely between Python and C, and keeps secrets in memory that is wiped.

C checks no lengths, and runs while other threads do. So it is given only what cannot change under
it: objects of exactly the type `bytes`, and memory that we own. A subclass may lie about its
length, and a read-only view may have a writer.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any, NoReturn, Self, TypeAlias

from .._checks import wrong_type
from .._core import ffi
from ..errors import InvalidInput
from ._wiped import allocate
from ._wiped import drain as _drain

Buffer: TypeAlias = bytes | bytearray | memoryview
CData: TypeAlias = Any

_BYTES = ffi.typeof("uint8_t[]")
_buffer, _from_buffer = ffi.buffer, ffi.from_buffer


def view(name: str, data: Buffer) -> memoryview:
    """Return a contiguous view, which stops its owner from resizing but not from writing."""
    try:
        memory = memoryview(data)
    except TypeError:
        raise wrong_type(name, "bytes-like", data) from None
    except (ValueError, BufferError) as error:
        raise InvalidInput(f"{name} cannot be read: {error}") from None
    return memory if memory.c_contiguous and memory.nbytes else memoryview(memory.tobytes())


def frozen(name: str, data: Buffer) -> bytes:
    """Return the data as exactly the type `bytes`, copying it only if it is not that."""
    return data if type(data) is bytes else view(name, data).tobytes()


def in_place(name: str, data: Buffer) -> CData:
    """Return the data without a copy, for C that reads it once. Its length cannot change."""
    return data if type(data) is bytes else _from_buffer(_BYTES, view(name, data))


def exact(name: str, data: Buffer, length: int) -> bytes:
    """Return `frozen` data of a fixed length."""
    if type(data) is not bytes:
        data = view(name, data).tobytes()
    if len(data) != length:
        raise InvalidInput(f"{name} must be {length} bytes, not {len(data)}")
    return data


def columns(**lists: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    """Zip arguments that must be iterables of equal length."""
    iterators = []
    for name, column in lists.items():
        try:
            if isinstance(column, str | Buffer):
                raise TypeError
            iterators.append(iter(column))
        except TypeError:
            kind = type(column).__name__
            raise TypeError(f"{name} must be a list or other iterable, not {kind}") from None
    end = object()
    for count, row in enumerate(zip_longest(*iterators, fillvalue=end)):
        for item in row:
            if item is end:
                short = next(name for name, each in zip(lists, row, strict=True) if each is end)
                raise InvalidInput(f"the lists differ in length: {short} ends after {count}")
        yield row


def wiped(ctype: str) -> Callable[..., CData]:
    """Return an allocator of C objects that are zeroed when their last reference goes.

    It may be given the object's first bytes.
    """
    kind, size = ffi.typeof(ctype), ffi.sizeof(ctype.removesuffix("*"))
    return lambda content=b"": _from_buffer(kind, allocate(size, content))


new_32_bytes = wiped("uint8_t[32]")


def secret(name: str, data: Buffer, length: int) -> CData:
    """Copy a secret into wiped C memory, leaving no other copy if its buffer is contiguous."""
    if type(data) is not bytes or len(data) != length:
        data = view(name, data)
        if data.nbytes != length:
            raise InvalidInput(f"{name} must be {length} bytes, not {data.nbytes}")
    return _from_buffer(_BYTES, allocate(length, data))


def readable(name: str, data: Buffer, length: int) -> CData:
    """Return a fixed-length secret for one call of C: `bytes` as it is, anything else as a copy.

    The copy is wiped on release.
    """
    return data if type(data) is bytes and len(data) == length else secret(name, data, length)


def export(array: CData) -> bytes:
    """Copy a C array out to Python, where it can no longer be wiped."""
    data: bytes = _buffer(array)[:]
    return data


def drain(array: CData) -> bytes:
    """`export` a secret result, and wipe the array."""
    return _drain(_buffer(array))


class Immutable:
    """An immutable object that only its named constructors make."""

    __slots__ = ()
    _FORMAT = "bytes"  # there are from_<this>() and to_<this>()

    def __init__(self, *arguments: object, **options: object) -> None:
        name = type(self).__name__
        raise TypeError(f"use a named constructor, such as {name}.from_{self._FORMAT}()")

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Secret(Immutable):
    """A value that is left out of its repr and cannot be pickled."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<{qualified_name(self)}>"

    def __reduce__(self) -> NoReturn:
        name = qualified_name(self)
        raise TypeError(f"{name} is secret and is not pickled; use to_{self._FORMAT}()")


def qualified_name(value: object) -> str:
    return f"{type(value).__module__.rpartition('.')[2]}.{type(value).__name__}"
