"""Scans machine code for divisions. Taint cannot see them, and a trace sees only those that run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...leaks.locate import Locator, Site, whole_file
from ...leaks.result import Finding, Result
from ...toolchain.binaries import Binary
from ...toolchain.instructions import DIVISION_HELPER, Instruction, Role

BLIND_SPOTS = (
    "The scan cannot tell secret operands from public ones, and trusts names that end in _vartime.",
)

_TRANSFERS = (Role.JUMP, Role.BRANCH, Role.INDIRECT_JUMP, Role.CALL)
_VARIABLE_TIME = re.compile(r".*_vartime(\..*)?")  # Compilers add suffixes such as .part.0.


def judge(name: str, findings: Sequence[Finding]) -> Result:
    """Return the result of a scan with these findings."""
    count = f"{len(findings) or 'no'} division{'' if len(findings) == 1 else 's'}"
    return Result(
        target=name,
        method="scan",
        verdict="leak" if findings else "clean",
        summary=f"{count} in the machine code outside _vartime functions",
        findings=tuple(findings),
        blind_spots=BLIND_SPOTS,
    )


def scan(library: Binary | Path | str) -> tuple[Finding, ...]:
    """Return the divisions, and the calls of helpers that divide, outside _vartime functions."""
    binary = library if isinstance(library, Binary) else Binary(library)
    found: dict[object, Finding] = {}
    locator, maps = Locator(), whole_file(binary)
    for address, helper in _divisions(binary):
        names = [place.function or "" for place in binary.places(address)]
        if not any(_VARIABLE_TIME.fullmatch(n) or DIVISION_HELPER.fullmatch(n) for n in names):
            (finding,) = locator.findings([Site("division", (address,))], maps)
            finding = replace(finding, detail=f"calls {helper}") if helper else finding
            found.setdefault((finding.location, finding.stack), finding)
    return tuple(found.values())


def _divisions(binary: Binary) -> Iterator[tuple[int, str | None]]:
    """Yield the address of each division, with the helper's name if it is a call of one."""
    helpers = {symbol.address: symbol.name for symbol in binary.functions} | binary.imports
    helpers = {at: name for at, name in helpers.items() if DIVISION_HELPER.fullmatch(name)}
    jumps = []
    previous = None
    for instruction in binary.code():
        if instruction.role is Role.DIVISION:
            yield instruction.address, None
        elif helpers and instruction.role in _TRANSFERS:
            target = _target(instruction, previous)
            if target in binary.imports and not binary.function_at(instruction.address):
                if target in helpers:  # A stub of the procedure linkage table, 16 bytes each.
                    helpers[instruction.address & ~15] = helpers[target]
            else:
                jumps.append((instruction.address, target))
        previous = instruction
    called = {helpers.get(target) for _, target in jumps if target}
    yield from ((at, helpers[target]) for at, target in jumps if target and target in helpers)
    # Only x86-64's stubs are understood. Elsewhere the import itself must stand for its callers.
    for slot, name in binary.imports.items():
        if slot in helpers and name not in called:
            yield slot, name


def _target(instruction: Instruction, previous: Instruction | None) -> int | None:
    """Return where a jump or call goes, or the slot from which it reads that."""
    operands = instruction.operands
    if slot := re.search(r"\[rip ([+-]) (\w+)\]", operands):
        return instruction.address + instruction.size + int(slot[1] + slot[2], 0)
    numbers = [int(text, 0) for text in re.findall(r"-?\b(?:0x[0-9a-f]+|\d+)\b", operands)]
    if previous and previous.mnemonic == "auipc":  # RISC-V's far call takes two instructions.
        upper = int(previous.operands.rpartition(" ")[2], 0)
        return previous.address + (((upper ^ 0x80000) - 0x80000) << 12) + sum(numbers)
    return instruction.target
