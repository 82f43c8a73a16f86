"""ARM's loads and stores that p-code has wrong, does with a loop, or crashes pypcode on."""

import re
from collections.abc import Callable

from .arm_syntax import unconditional, words_in
from .builder import Builder
from .decoded import Decoded
from .ir import NotUnderstood, Op


def find(mnemonic: str) -> Callable[[Builder, Decoded], None] | None:
    rules = {
        "ldpsw": _load_signed_pair,
        "stlr[bh]": _store_narrow,
        "v(ld|st)[1-4]": _transfer_structures,
        "v(ldm|stm|push|pop)": _transfer_list,
    }
    return next((rule for pattern, rule in rules.items() if re.match(pattern, mnemonic)), None)


def _load_signed_pair(g: Builder, decoded: Decoded) -> None:
    word = int.from_bytes(decoded.code, "little")
    first, base, second = (word >> shift & 31 for shift in (0, 5, 10))
    name, mode = "sp" if base == 31 else f"x{base}", word >> 23 & 3
    moved = g.with_constant(Op.ADD, g.get(name), 4 * ((word >> 15 & 127 ^ 64) - 64))
    address = g.get(name) if mode == 1 else moved
    for target, offset in ((first, 0), (second, 4)):
        value = g.load(g.with_constant(Op.ADD, address, offset), 4)
        if target != 31:
            g.put(f"x{target}", g.resize(value, 8, Op.SEXT))
    if mode & 1:
        g.put(name, moved)


def _store_narrow(g: Builder, decoded: Decoded) -> None:
    *source, base = words_in(decoded.detail.operands)
    value = g.get(source[0]) if source else g.const(0, 4)
    g.store(g.get(base), g.resize(value, 1 if decoded.detail.mnemonic.endswith("b") else 2))


def _transfer_structures(g: Builder, decoded: Decoded) -> None:
    instruction = decoded.detail
    name, _, bits = instruction.mnemonic.partition(".")
    listed, _, addressing = instruction.operands.partition("}")
    registers = re.findall(r"\b(\w+)(\[\w*\])?(?:,|$)", listed)
    count, lane, (base, *step) = int(name[3]), int(bits) // 8, words_in(addressing) or [""]
    if not base or not all(re.fullmatch(r"d\d+", each) for each, _ in registers):
        raise NotUnderstood
    names, index = [each for each, _ in registers], registers[0][1].strip("[]")
    if names != sorted(names, key=lambda each: int(each[1:])):
        raise NotUnderstood
    if not registers[0][1]:  # Whole registers take turns, `count` at a time.
        groups = [names[n :: len(names) // count] for n in range(len(names) // count)]
        size = 8 if count == 1 else lane
        places = [[(each, at)] for group in groups for at in range(0, 8, size) for each in group]
    elif index:
        size, places = lane, [[(each, int(index, 0) * lane)] for each in names]
    else:  # Each element fills its register. VLD1's fills them all.
        filled = [names] if count == 1 else [[each] for each in names]
        size, places = (
            lane,
            [[(each, at) for each in group for at in range(0, 8, lane)] for group in filled],
        )
    start = g.get(base)
    for number, targets in enumerate(places):
        address = g.with_constant(Op.ADD, start, number * size)
        for register, at in targets:
            if name.startswith("vld"):
                g.put(register, g.load(address, size), at)
            else:
                g.store(address, g.get_part(register, at, size))
    if step or addressing.endswith("!"):
        g.put(
            base,
            g.binary(Op.ADD, start, g.get(step[0]) if step else g.const(len(places) * size, 4)),
        )


def _transfer_list(g: Builder, decoded: Decoded) -> None:
    name, operands = unconditional(g, decoded.detail.mnemonic), decoded.detail.operands
    on_stack = name in ("vpush", "vpop")
    base, registers = (
        "sp" if on_stack else "".join(words_in(operands)),
        re.findall(r"\b[sd]\d+", operands),
    )
    if not (base and registers):
        raise NotUnderstood
    size, descends = 8 if registers[0][0] == "d" else 4, name == "vpush" or name.endswith("db")
    moved = g.with_constant(Op.SUB if descends else Op.ADD, g.get(base), size * len(registers))
    start = moved if descends else g.get(base)
    for number, register in enumerate(registers):
        address = g.with_constant(Op.ADD, start, number * size)
        if name == "vpop" or name.startswith("vldm"):
            g.put(register, g.load(address, size))
        else:
            g.store(address, g.get(register))
    if on_stack or "!" in operands:
        g.put(base, moved)
