"""The arguments of a native function: buffers, structures, and results of set-up calls."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Literal, TypeAlias

from ... import _checks as checks
from ...errors import InvalidInput

MAX_ARGUMENTS = 12
MAX_BUFFER_BYTES = 1 << 24

_GRAMMAR = "secret:N[=HEX], public:N[=HEX], out:N, int:V or null"


@dataclass(frozen=True, eq=False)
class Buffer:
    """Memory passed by pointer. Naming one object twice passes the same memory twice."""

    kind: Literal["secret", "public", "out"]
    content: bytes = field(repr=False)
    shape: Callable[[bytes], bytes] | None = field(default=None, repr=False)
    is_given: bool = True  # or else the content is zeros only for want of a value

    @property
    def size(self) -> int:
        return len(self.content)


@dataclass(frozen=True, eq=False)
class Struct:
    """A C structure passed by pointer."""

    fields: "tuple[Argument, ...]" = field(repr=False)


@dataclass(frozen=True, eq=False)
class Call:
    """An untimed call into the library. As an argument it stands for the word that it returns."""

    symbol: str
    arguments: "tuple[Argument, ...]" = field(repr=False)


Argument: TypeAlias = Buffer | Struct | Call | bytes | int | None


def secret(
    size: int, fixed: bytes | None = None, *, shape: Callable[[bytes], bytes] | None = None
) -> Buffer:
    """A pointer to `size` secret bytes: `fixed` (or zeros) in one class, random in the other.

    Where not every string is a valid secret, `shape` maps any `size` bytes to `size` valid ones,
    by setting the top bit, say. It applies to every input that a method makes up.
    """
    checks.function("shape", shape, of="the bytes")
    buffer = Buffer("secret", _content("secret", size, fixed, "fixed"), shape)
    if fixed is None:
        return Buffer("secret", shaped(buffer, buffer.content), shape)
    return buffer


def public(size: int, value: bytes | None = None) -> Buffer:
    """A pointer to `size` bytes that are `value` for every secret.

    With no `value` they are zeros, or random if the function then never reads its secret.
    """
    return Buffer("public", _content("public", size, value), is_given=value is not None)


def out(size: int) -> Buffer:
    """A pointer to `size` bytes for the function to write, at first zeros."""
    return Buffer("out", _content("out", size, None))


def struct(*fields: Argument) -> Struct:
    """A pointer to a structure. Bytes are laid down as they are; all else takes an aligned word."""
    members = tuple(checked("fields", each) for each in fields)
    if all(member == b"" for member in members):
        raise InvalidInput("a struct needs at least one field that is not empty")
    return Struct(members)


def call(symbol: str, *arguments: Argument) -> Call:
    """A call that prepares an input. It runs once for each input, and is not audited."""
    if not checks.text("symbol", symbol) or not symbol.isprintable():
        raise InvalidInput(f"{symbol!r} is not the name of a function")
    if len(arguments) > MAX_ARGUMENTS:
        raise InvalidInput(f"{symbol} has {len(arguments)} arguments; the most is {MAX_ARGUMENTS}")
    return Call(symbol, tuple(checked("arguments", each) for each in arguments))


def checked(name: str, argument: object) -> Argument:
    """Return an item of the list `name`, if it fits a machine word or is passed by pointer."""
    name = f"each of {name}"
    if argument is None or isinstance(argument, Buffer | Struct | Call):
        return argument
    if isinstance(argument, bytes | bytearray | memoryview):
        return checks.data(name, argument)
    if not isinstance(argument, Integral):
        wanted = "secret(), public(), out(), struct(), call(), bytes, int or None"
        raise checks.wrong_type(name, wanted, argument)
    word = int(argument) if isinstance(argument, bool) else checks.integer(name, argument)
    if not -(1 << 63) <= word < 1 << 64:
        raise InvalidInput("an integer argument must fit 64 bits")
    return word


def shaped(buffer: Buffer, raw: bytes) -> bytes:
    """The valid secret that `raw` stands for."""
    if buffer.shape is None:
        return raw
    value = checks.data("the result of shape", buffer.shape(raw))
    if len(value) != buffer.size:
        raise InvalidInput(f"shape returned {len(value)} bytes for a secret of {buffer.size}")
    return value


def parse(text: str) -> tuple[Argument, ...]:
    """Read a list such as "secret:32,public:32,int:32". No message repeats what follows a "="."""
    if not text.strip():
        raise InvalidInput(f"the argument list is empty; each item is {_GRAMMAR}")
    if (count := text.count(",") + 1) > MAX_ARGUMENTS:
        raise InvalidInput(f"there are {count} arguments; the most is {MAX_ARGUMENTS}")
    arguments = []
    for position, item in enumerate(text.split(","), 1):
        try:
            arguments.append(_parse_item(item.strip()))
        except InvalidInput as error:
            raise InvalidInput(f"argument {position}: {error}") from None
    return tuple(arguments)


def _parse_item(item: str) -> Argument:
    head, has_value, digits = item.partition("=")
    kind, colon, number = (part.strip() for part in head.lower().partition(":"))
    if kind == "null" and not colon and not has_value:
        return None
    if kind not in ("secret", "public", "out", "int"):
        found = f", not {kind!r}" if re.fullmatch(r"[a-z]{1,12}", kind) and kind != "null" else ""
        raise InvalidInput(f"expected {_GRAMMAR}{found}")
    if has_value and kind in ("out", "int"):
        raise InvalidInput(f"{kind} takes no =HEX")
    if not re.fullmatch(r"[+-]?(0x[0-9a-f]{1,32}|[0-9]{1,32})", number):
        raise InvalidInput(f"{kind} needs a whole number after a colon, as in {kind}:32")
    value = int(number, 16 if "x" in number else 10)
    if kind == "int":
        return checked("args", value)
    if kind == "out":
        return out(value)
    try:
        content = bytes.fromhex(digits.strip().lower().removeprefix("0x")) if has_value else None
    except ValueError:
        raise InvalidInput(f"the value of {kind} must be pairs of hexadecimal digits") from None
    return secret(value, content) if kind == "secret" else public(value, content)


def _content(kind: str, size: int, value: bytes | None, name: str = "value") -> bytes:
    size = checks.integer("size", size)
    if not 1 <= size <= MAX_BUFFER_BYTES:
        raise InvalidInput(f"the size of {kind} must be from 1 to {MAX_BUFFER_BYTES} bytes")
    if value is None:
        return bytes(size)
    content = checks.data(name, value)
    if len(content) != size:
        raise InvalidInput(f"{kind}:{size} needs a value of {size} bytes, not {len(content)}")
    return content
