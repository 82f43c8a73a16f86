"""The lifter: what each machine instruction computes, reads, writes and can reveal.

The meaning of an instruction comes from pypcode, which has the semantics of Ghidra. Where those
are missing or wrong, mostly for vectors, each architecture's module has a rule of its own.
"""

import threading
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from ...errors import MissingTool
from .decoded import Decoded, Pattern
from .ir import Lifted, NotUnderstood, Op
from .machines import MACHINES

__all__ = ["MACHINES", "Lifted", "NotUnderstood", "Step", "lift", "lift_run"]

_MODULES = {
    **dict.fromkeys(("x86_64", "i386"), ".x86"),
    **dict.fromkeys(("aarch64", "arm", "thumb"), ".arm"),
    **dict.fromkeys(("riscv64", "riscv32"), ".riscv"),
}
_KEPT = 1 << 16  # distinct instructions

_lock = threading.Lock()  # Neither SLEIGH nor Capstone is thread-safe.


class Step(NamedTuple):
    """An instruction in its place. Its nodes leave out the `dead` flags, which nothing reads."""

    address: int
    lifted: Lifted
    dead: frozenset[int]
    target: int  # for Op.PLACED


def lift(instruction_set: str, code: bytes, address: int) -> Lifted:
    """Return the first instruction of `code`.

    Raises:
        NotUnderstood: with the instruction as its message.
    """
    with _lock:
        return next(_lift_each(instruction_set, code, address, False))[1].whole


def lift_run(
    instruction_set: str, code: bytes, address: int, *, for_values: bool = False
) -> list[Step]:
    """Return the instructions up to the first jump, or as many as are understood.

    `for_values` is for a reader that has no processor beside it. Integer arithmetic on vectors is
    then exact, at the price of nodes for each lane, no node is Op.PLACED, and system calls are not
    understood.

    Raises:
        NotUnderstood: the first one is not.
    """
    run: list[tuple[Decoded, _Form]] = []
    with _lock:
        try:
            for decoded, form in _lift_each(instruction_set, code, address, for_values):
                run.append((decoded, form))
                if form.jumps:
                    break
        except NotUnderstood:
            if not run:
                raise
    steps, dead = [], frozenset[int]()
    for decoded, form in reversed(run):
        lifted, dropped = form.without(dead)
        steps.append(Step(decoded.address, lifted, dropped, decoded.target))
        dead = (dead | form.flags_written) - form.flags_read(dead)
    return steps[::-1]


def rules_of(instruction_set: str) -> ModuleType:
    """Return the module that decodes and lifts an instruction set."""
    try:
        return import_module(_MODULES[instruction_set], __name__)
    except ModuleNotFoundError as error:
        if error.name != "iced_x86":  # ctperf does not install it on ARM, where it has no wheel.
            raise
        raise MissingTool(
            "x86 code is proved only with iced-x86; install Rust, and then: pip install iced-x86"
        ) from None


class _Form:
    """A lifted instruction, with its variants for each set of dead flags."""

    def __init__(self, whole: Lifted, flags: frozenset[int]) -> None:
        self.whole, self.jumps = whole, whole.jumps
        self.flags_written = whole.registers(Op.PUT) & flags
        self._flags = flags
        self._variants: dict[frozenset[int], tuple[Lifted, frozenset[int]]] = {}

    def without(self, dead: frozenset[int]) -> tuple[Lifted, frozenset[int]]:
        dead &= self.flags_written
        if dead not in self._variants:
            lifted = self.whole.without(dead)
            self._variants[dead] = lifted, lifted.registers(Op.GET) & self._flags
        return self._variants[dead][0], dead

    def flags_read(self, dead: frozenset[int]) -> frozenset[int]:
        return self._variants[dead & self.flags_written][1]


def _lift_each(
    instruction_set: str, code: bytes, address: int, for_values: bool
) -> Iterator[tuple[Decoded, _Form]]:
    for decoded in rules_of(instruction_set).decode(instruction_set, code, address):
        pattern = None if for_values else decoded.pattern
        if pattern and (form := _anywhere(instruction_set, pattern)):
            yield decoded, form
            continue
        place = None if decoded.is_relocatable else decoded.address
        if not (slot := _slot(instruction_set, decoded.code, place, for_values)):
            slot.append(_lifted(instruction_set, decoded, for_values))
        yield decoded, slot[0]
    raise NotUnderstood(f"the bytes {code[:4].hex()}")


@lru_cache(_KEPT)
def _slot(instruction_set: str, code: bytes, address: int | None, for_values: bool) -> list[_Form]:
    return []


@lru_cache(_KEPT)
def _anywhere(instruction_set: str, pattern: Pattern) -> _Form | None:
    """Return the form that holds in any place, if there is one.

    A constant that is made from an address in another way, such as the jump of `rep movsb` to
    itself, makes the nodes of the two stand-ins differ.
    """
    try:
        first, second = (
            _lifted(instruction_set, each, False, (each.address + len(each.code), each.target))
            for each in pattern.stand_ins()
        )
    except NotUnderstood:
        return None
    return first if first.whole.nodes == second.whole.nodes else None


def _lifted(
    instruction_set: str, decoded: Decoded, for_values: bool, places: tuple[int, ...] = ()
) -> _Form:
    from .builder import Builder, layout_of  # pypcode is loaded only when it is needed

    machine = MACHINES[instruction_set]
    builder = Builder(layout_of(machine), for_values=for_values, places=places)
    try:
        rules_of(instruction_set).lift(builder, decoded)
        return _Form(builder.finish(len(decoded.code)), machine.flags)
    except NotUnderstood:
        raise NotUnderstood(str(decoded.detail)) from None
