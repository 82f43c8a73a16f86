"""Linking code that names symbols which nothing defines. Any use of one then crashes."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from .binaries import Binary
from .builds import BuildError, build_with, store
from .compilers import Compiler
from .loading import NOWHERE

_UNDEFINED = re.compile(
    r"undefined reference to [`'](\S+)'|undefined (?:hidden |protected )?symbol: (\S+)"
)
_CPP_RUNTIME = re.compile(r"_Z|__cxa_|__gxx_")
_CPP_RUNTIME_ON_MACOS = re.compile(r"__Z|__cxa_|__gxx_|std::|operator |vtable for ")


class Linked(NamedTuple):
    path: Path
    unresolved: tuple[str, ...] = ()


def for_this_machine(compiler: Compiler, words: Sequence[str], name: str) -> Linked:
    """Link a library, or a program if the code cannot go in one. `words` name the inputs.

    Raises:
        BuildError: it links as neither.
    """
    libraries = ["-lm"]  # Or one use of <math.h> anywhere in a file would stop it loading.

    def link(suffix: str, *options: str) -> Path:
        command = [*compiler.command, *words, *libraries, *options]
        return build_with(command, name + suffix, compiler.name)

    if not compiler.makes_elf:
        try:
            return Linked(link(".so", "-shared"))
        except BuildError as error:
            if not _CPP_RUNTIME_ON_MACOS.search(error.log):
                raise
        return Linked(link(".so", "-shared", "-lstdc++" if compiler.family == "gcc" else "-lc++"))
    # Without -Bsymbolic, a call of the code's own memcmp would reach the C library's.
    shared = (".so", "-shared", "-Wl,-Bsymbolic")
    plain = () if compiler.family == "zig" else ("-Wl,--no-demangle",)
    while True:
        try:
            return Linked(link(*shared, *plain, "-Wl,-z,defs"))
        except BuildError as error:
            refusal, missing = error, _undefined(error)
        if libraries[1:] or not any(map(_CPP_RUNTIME.match, missing)):
            break
        libraries.append("-lstdc++")
    try:
        return Linked(tolerant(Binary(link(*shared))), missing)
    except BuildError:
        if "multiple definition" in refusal.log or not (missing or "-fPI" in refusal.log):
            raise refusal from None
    return with_traps(lambda traps: link(".elf", "-no-pie", *plain, *(f"-Wl,{t}" for t in traps)))


def tolerant(library: Binary) -> Path:
    """Return a copy of a library that loads whatever symbols are missing."""
    return store(library.path.name, library.with_weak_imports())


def with_traps(
    link: Callable[[list[str]], Path], address: int = NOWHERE, missing: tuple[str, ...] = ()
) -> Linked:
    """Link at a fixed address. `link` takes the linker's options that define what is missing."""
    while True:
        try:
            path = link([f"--defsym={name}={address:#x}" for name in missing])
            return Linked(path, tuple(name for name in missing if name != "main"))
        except BuildError as error:
            if not (more := [name for name in _undefined(error) if name not in missing]):
                raise
            missing += tuple(more)


def _undefined(error: BuildError) -> tuple[str, ...]:
    return tuple(dict.fromkeys(gnu or lld for gnu, lld in _UNDEFINED.findall(error.log)))
