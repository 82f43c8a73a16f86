"""Building a target's C source with each compiler, optimisation level and architecture."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ... import toolchain
from ...errors import InvalidInput
from ...toolchain.configurations import Configuration
from ...toolchain.images import build_image
from .native import NativeTarget
from .plan import Invoke

_LINK_FLAGS = ("-l", "-L", "-Wl,")
_LINK_FILES = (".a", ".o", ".so")
_ADVICE = {
    r"error: .*(No such file or directory|file not found)": "give its folder with -I (include=)",
    r"undefined (reference|symbol)": "give the file that defines it with --source (sources=), "
    "or its library with --flags",
}


def build(
    target: NativeTarget, config: Configuration, *, emulated: bool | None = None
) -> NativeTarget:
    """Return the target built as a shared library, or for another CPU as an image.

    Raises:
        Error: the compiler is missing or refuses, and why.
    """
    compiler = toolchain.find_compiler(config.cc, config.arch)
    if levels := [f for f in target.flags if f.startswith("-O") and f != f"-{config.opt}"]:
        raise InvalidInput(f"give the level {levels[0]} as --opt, or opt=, not among the flags")
    # A list such as src/*.c names the main file again.
    sources = list({Path(s).resolve(): s for s in (target.library, *target.sources)}.values())
    given = _joined(target.flags)
    link = [flag for flag in given if flag.startswith(_LINK_FLAGS) or _is_link_file(flag)]
    flags = ["-gdwarf-4", *(flag for flag in given if flag not in link), f"-{config.opt}"]
    if (not config.is_host) if emulated is None else emulated:
        plan = target.plan()
        entries = [step.symbol for step in (plan.call, *plan.setup) if isinstance(step, Invoke)]
        built = build_image(
            sources, entries, compiler=compiler, flags=flags, include=target.include, link=link
        )
    else:
        link.append("-lm")  # Or one use of <math.h> anywhere in the file would stop it loading.
        if (
            toolchain.host.SYSTEM.uses_elf
        ):  # Or a call of the source's own memcmp would reach libc's.
            link.append("-Wl,-Bsymbolic")
        built = toolchain.build(
            sources, compiler=compiler, flags=flags, include=target.include, link=link
        )
    return replace(target, library=str(built), sources=(), include=(), flags=())


def prepare(
    target: NativeTarget, config: Configuration, *, emulated: bool | None = None
) -> NativeTarget:
    """As `build`, for a user's target: a failure comes with advice."""
    # The linker names the line of an undefined symbol, which the loader cannot.
    strict = ("-Wl,-z,defs",) if toolchain.host.SYSTEM.uses_elf else ()
    try:
        return build(replace(target, flags=(*target.flags, *strict)), config, emulated=emulated)
    except toolchain.BuildError as error:
        advice = (text for pattern, text in _ADVICE.items() if re.search(pattern, str(error)))
        raise toolchain.BuildError("; ".join([str(error), *advice]), error.log) from None


def _is_link_file(flag: str) -> bool:
    return not flag.startswith("-") and flag.endswith(_LINK_FILES)


def _joined(flags: Iterable[str]) -> list[str]:
    """Write "-l gmp" as "-lgmp", so that each flag can be told by its start."""
    words = iter(flags)
    return [word + next(words, "") if word in ("-l", "-L") else word for word in words]
