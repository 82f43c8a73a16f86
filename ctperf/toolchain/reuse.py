"""Deciding whether a cached build can be reused.

No compiler lists all that it reads: assembler includes, archives, linker scripts, response files,
plugins, whatever a wrapper adds. So this module has allow-lists of the flags and programs that are
known to read nothing else. Any other build is compiled again.
"""

import os
import re
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .architectures import architecture
from .compilers import Compiler, ask, stamp

_PLAIN_FLAG = re.compile(
    r"""-(
        O\w* | g\d? | gdwarf-\d | [DU]\w.* | std=\w+ | w | W[\w=+-]+ | pedantic
      | m(?!llvm|.*native)[\w=.+-]+
      | fno-[\w=-]+ | f(PIC|pic|freestanding|function-sections|data-sections)
      | nostdlib | lm | Wl,-Bsymbolic | Wl,-z,defs
    )""",
    re.VERBOSE,
)
_ASSEMBLER_INCLUDE = re.compile(rb"\.(include|incbin)\b", re.IGNORECASE)
_DRIVER = re.compile(r"([\w.-]+-)?(gcc|cc|clang|zig)(-[\d.]+)?")
_CONFIGURED = re.compile(r"^(Reading specs from|Configuration file:)", re.MULTILINE)

# These bring in programs or flags from elsewhere.
_REDIRECTING = ("CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LD_PRELOAD")
# Of these, the value is all that counts once the headers are known.
_SETTING = re.compile(r"(GCC|CLANG|ZIG|NIX|LD)_\w+|C(_INCLUDE_)?PATH|GNUTARGET|LDEMULATION")


def are_plain(flags: Iterable[str]) -> bool:
    """Whether each flag is known to make the compiler read no further file."""
    return all(map(_PLAIN_FLAG.fullmatch, flags))


def is_self_contained(text: bytes) -> bool:
    """Whether the assembler needs no other file for this assembly or preprocessed C."""
    return not _ASSEMBLER_INCLUDE.search(text)


def fingerprint(compiler: Compiler, *, links: bool) -> str | None:
    """Return text that changes with the compiler, its assembler and linker, and their settings.

    Returns None where that cannot be known, as for a wrapper.
    """
    driver, *words = compiler.command
    target = architecture(compiler.arch)
    aiming = {"cc", *target.clang_flags, *target.zig_flags}
    if (
        any(map(os.environ.get, _REDIRECTING))
        or (links and os.environ.get("LIBRARY_PATH"))
        or not are_plain(word for word in words if word not in aiming)
        or not _DRIVER.fullmatch(Path(driver).resolve().name)
        or not _is_machine_code(driver)
    ):
        return None
    names = _subprograms(compiler, stamp(driver))
    if names is None:
        return None
    programs = [driver, *filter(None, map(shutil.which, names))]
    if not all(map(_is_machine_code, programs)):
        return None
    settings = sorted(item for item in os.environ.items() if _SETTING.fullmatch(item[0]))
    return ascii([*map(stamp, programs), *settings])


@cache
def _subprograms(compiler: Compiler, _stamp: object) -> list[str] | None:
    """Return the programs that the driver starts, or None if a file of settings directs it."""
    if compiler.family == "zig":
        return []
    if _CONFIGURED.search(ask(compiler.command, "-v").stderr):
        return None
    names = ("cc1", "as", "collect2", "ld") if compiler.family == "gcc" else ("ld",)
    return [ask(compiler.command, f"-print-prog-name={name}").stdout.strip() for name in names]


def _is_machine_code(program: str) -> bool:
    try:
        with Path(program).open("rb") as file:
            return file.read(4) == b"\x7fELF"
    except OSError:
        return False
