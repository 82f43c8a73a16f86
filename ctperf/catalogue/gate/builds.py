"""Chooses the gate's build configurations, and builds the catalogue in each."""

import ctypes
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ... import catalogue, toolchain
from ...errors import InvalidInput
from ...toolchain.binaries import Binary
from ...toolchain.configurations import Configuration
from ...toolchain.configurations import configurations as combinations
from ...toolchain.emulator import Emulator
from ..builds import QUERIES, RELEASE, Build, curves_of, emulated_backends
from ..operation import Operation

INSTALLED = "installed"  # as a compiler: the library that this Python has loaded
_COMPILERS = ("gcc", "clang")
_FULL_LEVELS = ("O0", "O1", "O3", "Os")
_FOREIGN, _FOREIGN_LEVELS = ("aarch64", "armv7", "riscv64", "riscv32", "i386"), ("O2", "Os")

# The matrix takes one curve for each body of C, and leaves RSA's long operations to the shorter
# ones that run the same kernels.
_MATRIX_CURVES = {"p256", "bn254", "bandersnatch"}
_TOO_LONG = ("rsa2048_", "rfc9474_", "pbrsa_blind", "rsa_key_from_exponents", "rsa_search_prime")


class BuiltBackend(NamedTuple):
    name: str
    number: int
    runs_here: bool


def configurations(
    cc: Sequence[str] | None = None,
    opt: Sequence[str] | None = None,
    arch: Sequence[str] | None = None,
    *,
    full: bool = False,
) -> list[Configuration]:
    """Return the builds to audit: by default a release by GCC and by Clang, for this machine."""
    chosen = _combinations(cc, opt or [RELEASE], arch)
    if full:
        chosen += _combinations(cc, opt or _FULL_LEVELS, arch)
        chosen += [] if arch else matrix_configurations(cc, opt)
    return list(dict.fromkeys(chosen))


def matrix_configurations(
    cc: Sequence[str] | None = None,
    opt: Sequence[str] | None = None,
    arch: Sequence[str] | None = None,
) -> list[Configuration]:
    """Return the builds for other CPUs: by default both compilers at O2 and Os, on each."""
    return _combinations(cc, opt or _FOREIGN_LEVELS, arch or _FOREIGN)


def _combinations(
    cc: Sequence[str] | None, opt: Sequence[str], arch: Sequence[str] | None
) -> list[Configuration]:
    """Return every combination, where a level may also be RELEASE."""
    compilers, levels = cc or _COMPILERS, [level for level in opt if level != RELEASE]
    releases = combinations(compilers, None, arch) if RELEASE in opt else []
    others = combinations(compilers, levels, arch) if levels else []
    return [*(Configuration(each.cc, RELEASE, each.arch) for each in releases), *others]


def matrix_operations(operations: Sequence[Operation]) -> list[Operation]:
    """Return the operations that the gate proves on other CPUs by default."""
    return [
        operation
        for operation in operations
        if _MATRIX_CURVES.issuperset(curves_of([operation]))
        and not operation.name.startswith(_TOO_LONG)
    ]


def build(
    source: Path, config: Configuration, operations: Sequence[Operation], *, small: bool
) -> Path:
    """Return the catalogue's shared library, or an image of these entries for the emulator."""
    if config.cc == INSTALLED:
        if config.opt != RELEASE or not config.is_host or small:
            raise InvalidInput("the installed library is built already: name a compiler to vary it")
        return catalogue.library()
    compiler = toolchain.find_compiler(config.cc, config.arch, elf=True)
    made = Build(
        source,
        compiler,
        config.opt,
        small,
        alone=small and not config.is_traced,
        curves=curves_of(operations),
    )
    if config.is_traced:
        return made.shared_library()
    symbols = [*(operation.symbol for operation in operations), *QUERIES]
    return made.image(symbols, made.archives(), debug=True)


def backends(library: Path) -> list[BuiltBackend]:
    """Return each back end that the build holds, whether or not this CPU can run it."""
    binary = Binary(library)
    if binary.is_fixed:
        return [BuiltBackend(*each, True) for each in emulated_backends(Emulator(binary)).items()]
    call, found = _loaded(binary), []
    for number in count():
        if not (name := call("ctp_backend_name", number)):
            break
        if call("ctp_backend_force", number) & 1:
            runs = bool(call("ctp_backend_available", number) & 1)
            found.append(BuiltBackend(ctypes.string_at(name).decode(), number, runs))
    return found


def _loaded(binary: Binary) -> Callable[[str, int], int]:
    """Return a caller of the library's hidden functions, which it finds from an exported one."""
    anchor = "catalogue_backend_name"
    addresses = {symbol.name: symbol.address for symbol in binary.symbols}
    loaded = ctypes.cast(ctypes.CDLL(str(binary.path))[anchor], ctypes.c_void_p).value or 0
    query = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_int)
    return lambda symbol, number: int(query(loaded - addresses[anchor] + addresses[symbol])(number))
