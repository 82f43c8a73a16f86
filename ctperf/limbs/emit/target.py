"""Targets: what a word program is lowered to, either portable code or one CPU's assembly.

A new architecture is an emitter beside `x86` and `arm`, an entry in TARGETS, and a model of its
instructions in `proof/assembly`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf

from ..ir.program import Program
from . import arm, x86
from .schedules import Schedules


@dataclass(frozen=True)
class Target:
    """An architecture, and how to write its assembly. PORTABLE has none."""

    arch: str = ""
    word: int = 0
    """The word size that the assembly needs."""
    features: frozenset[str] = frozenset()
    """The CPU features that the assembly needs."""
    emitter: Callable[[Program, str], list[str]] | None = None
    """Takes a program and a name, and returns the lines of a complete function."""
    inline_limit: float = 0
    """A formula of at most this many operations becomes one assembly function."""

    @property
    def is_assembly(self) -> bool:
        return self.emitter is not None


def x86_64(schedules: Schedules | None = None) -> Target:
    """Return the x86-64 target, which follows any autotuned `schedules`."""
    emitter = partial(x86.function, schedules=schedules)
    return Target("x86_64", 64, frozenset({"adx", "bmi2"}), emitter, inf)


PORTABLE, X86_64 = Target(), x86_64()
AARCH64 = Target("aarch64", 64, emitter=partial(arm.function, arch="aarch64"), inline_limit=inf)
# One element fills most of ARMv7's registers, so there calls cost little and save space.
ARMV7 = Target("armv7", 32, emitter=partial(arm.function, arch="armv7"), inline_limit=2)
TARGETS = {target.arch: target for target in (PORTABLE, X86_64, AARCH64, ARMV7)}
