"""Word programs as ARM functions: AArch64, and Thumb-2 with UMAAL for ARMv7-A and Cortex-M4.

Both are load-store machines with one carry flag, so they share three passes: `schedule` untangles
the carry chains, `Selection` writes instructions on values, and `Allocation` gives those registers.
"""

from ...ir.program import Program
from ..narrowing import narrowed
from . import aarch64, thumb
from .allocation import Allocation
from .scheduling import schedule

__all__ = ["TARGETS", "function"]

TARGETS = {"aarch64": aarch64.TARGET, "armv7": thumb.TARGET}


def function(program: Program, name: str, arch: str) -> list[str]:
    """The lines of a complete ELF function, for the standard procedure call of `arch`."""
    target = TARGETS[arch]
    program = narrowed(program, target.bits, target.rewriter)
    steps = schedule(program.live_steps(), early=target.multiplies_early)
    code, outputs = target.selection(program, steps).run()
    body = Allocation(target, program, code, outputs).run()
    return [
        f'.pushsection .text.{name},"ax",%progbits',
        *target.directives,
        f".type {name},%function",
        f"{name}:",
        *target.framed(body),
        f".size {name},.-{name}",
        ".popsection",
    ]
