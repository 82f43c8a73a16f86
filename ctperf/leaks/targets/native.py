"""A function of a shared library or of C source, with a description of its inputs."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from random import Random

from ... import _checks as checks
from ..._checks import PathLike
from ...errors import InvalidInput
from . import arguments
from .arguments import Argument, Buffer, Call, Struct
from .plan import CallPlan, flatten

_SOURCE_SUFFIXES = (".c", ".s", ".S")
_OTHER_SOURCE_SUFFIXES = (".h", ".hpp", ".cc", ".cpp", ".cxx", ".rs")


@dataclass(frozen=True)
class NativeTarget:
    """What `native` returns. `library` is an absolute path, or a bare name for `dlopen`."""

    name: str
    library: str
    call: Call = field(repr=False)
    setup: tuple[Call, ...] = field(default=(), repr=False)
    cleanup: tuple[Call, ...] = field(default=(), repr=False)
    sources: tuple[str, ...] = field(default=(), repr=False)
    include: tuple[str, ...] = field(default=(), repr=False)
    flags: tuple[str, ...] = field(default=(), repr=False)
    randomness: str = field(default="secret", repr=False)

    @property
    def symbol(self) -> str:
        return self.call.symbol

    @property
    def is_source(self) -> bool:
        """Whether `library` is source code, which must be built first."""
        return self.library.endswith(_SOURCE_SUFFIXES)

    def plan(self, word_bytes: int = 8) -> CallPlan:
        """The buffers and steps for one input, on a CPU with pointers of this size."""
        word_bytes = checks.integer("word_bytes", word_bytes)
        if word_bytes not in (4, 8):
            raise InvalidInput("word_bytes must be 4 or 8")
        return flatten(self.call, self.setup, self.cleanup, word_bytes)

    @cached_property
    def secrets(self) -> tuple[Buffer, ...]:
        return tuple(buffer for buffer in self.plan().buffers if buffer.kind == "secret")

    @property
    def fixed_secret(self) -> bytes:
        """The fixed class: the secret buffers, joined in order."""
        return b"".join(buffer.content for buffer in self.secrets)

    def shape(self, raw: bytes) -> bytes:
        """Map any bytes, as many as in `fixed_secret`, to a valid secret."""
        raw, size = checks.data("raw", raw), sum(buffer.size for buffer in self.secrets)
        if len(raw) != size:
            raise InvalidInput(f"raw must be {size} bytes, not {len(raw)}")
        parts, start = [], 0
        for buffer in self.secrets:
            parts.append(arguments.shaped(buffer, raw[start : start + buffer.size]))
            start += buffer.size
        return b"".join(parts)


def with_random_publics(target: NativeTarget, rng: Random) -> NativeTarget:
    """Return the target with random bytes in each public buffer that was given no value."""

    @cache
    def filled(argument: Argument) -> Argument:
        if isinstance(argument, Call):
            return refilled(argument)
        if isinstance(argument, Struct):
            return Struct(tuple(map(filled, argument.fields)))
        if isinstance(argument, Buffer) and not argument.is_given:
            return Buffer("public", rng.randbytes(argument.size))
        return argument

    @cache
    def refilled(call: Call) -> Call:
        return Call(call.symbol, tuple(map(filled, call.arguments)))

    setup, cleanup = (tuple(map(refilled, calls)) for calls in (target.setup, target.cleanup))
    return replace(target, call=refilled(target.call), setup=setup, cleanup=cleanup)


def native(
    library: PathLike,
    symbol: str,
    args: str | Sequence[Argument],
    *,
    setup: Iterable[Call] = (),
    cleanup: Iterable[Call] = (),
    sources: Iterable[PathLike] = (),
    include: Iterable[PathLike] = (),
    flags: Iterable[str] = (),
    randomness: str = "secret",
    name: str | None = None,
) -> NativeTarget:
    """Describe a native function to audit. Nothing is loaded into this process.

    Args:
        library: a shared library's path, a name that `dlopen` would find, or a C file.
        symbol: the function.
        args: text such as "secret:32,public:32,int:32", or a list made of `secret`, `public`,
            `out`, `struct`, `call`, bytes, integers and None.
        setup: calls that run in order before the audited one, afresh for each input.
        cleanup: calls that release what the set-up made.
        sources, include, flags: further files, header folders and compiler flags for a C file.
        randomness: whether the bytes that it draws from the system are "secret" or "public".
        name: what reports call the target.
    """
    given = checks.path("library", library)
    if isinstance(args, str):
        args = arguments.parse(args)
    elif not isinstance(args, list | tuple):
        raise checks.wrong_type("args", "str or a list", args)
    call = arguments.call(symbol, *(arguments.checked("args", each) for each in args))
    target = NativeTarget(
        name=f"{Path(given).name}:{symbol}" if name is None else checks.text("name", name),
        library=_locate(given),
        call=call,
        setup=_calls("setup", setup),
        cleanup=_calls("cleanup", cleanup),
        sources=_paths("sources", sources),
        include=_paths("include", include),
        flags=checks.instances("flags", flags, str),
        randomness=checks.choice("randomness", randomness, ("secret", "public")),
    )
    if not target.secrets:
        raise InvalidInput(f"{symbol} has no secret argument, so there is nothing to audit")
    if not target.is_source and (target.sources or target.include or target.flags):
        raise InvalidInput(f"sources, include folders and flags are for C source, not for {given}")
    return target


def _calls(option: str, calls: Iterable[Call]) -> tuple[Call, ...]:
    steps = (calls,) if isinstance(calls, Call) else checks.items(option, calls)
    if not all(isinstance(step, Call) for step in steps):
        raise TypeError(f"{option} must be a list of leaks.call(...)")
    return steps


def _paths(option: str, paths: Iterable[PathLike]) -> tuple[str, ...]:
    given = checks.items(option, paths)
    return tuple(_existing(checks.path(f"each of {option}", path)) for path in given)


def _locate(library: str) -> str:
    if library.endswith(_OTHER_SOURCE_SUFFIXES):
        raise InvalidInput(
            f"{library} is neither a library nor a .c file; audit a .c file that #includes it, "
            "or build it as a shared library"
        )
    if os.sep not in library and not library.endswith(_SOURCE_SUFFIXES):
        return library
    path = _existing(library)
    if Path(path).is_dir():
        raise InvalidInput(f"{library} is a folder, not a library or a C file")
    return path


def _existing(path: str) -> str:
    try:
        Path(path).stat()
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    return str(Path(path).absolute())
