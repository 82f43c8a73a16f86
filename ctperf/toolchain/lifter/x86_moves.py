"""Rules for the loads, stores and shuffles of SSE, AVX and AVX-512.

They are exact to the byte, because compilers move pointers and counters through vectors that hold
secrets in their other lanes.
"""

from .ir import Check, Op
from .x86_operands import Operands, Value
from .x86_rules import LANES, opaque, rule

_UNPACKED = {"bw": 1, "wd": 2, "dq": 4, "qdq": 8, "ps": 4, "pd": 8}


def _fields(imm: int | None, bits: int, count: int) -> list[int]:
    """Return the immediate's fields from the lowest, starting again when they run out."""
    return [(imm or 0) >> (bits * n % 8) & ((1 << bits) - 1) for n in range(count)]


def _bytes_from(ops: Operands, low: int, high: int, start: int) -> int:
    """Return 16 bytes of `low`, `high` and then zeros."""
    g = ops.g
    parts = [low, high, g.const(0, 16), g.const(0, 16)]
    number, start = divmod(min(start, 32), 16)
    upper = [g.extract(parts[number + 1], 0, start)] if start else []
    return g.join([g.extract(parts[number], start, 16 - start), *upper])


@rule(r"movdq[au](8|16|32|64|)|movntdqa?|lddqu")
@rule("mov(?:a|u|nt)(p[sd])")
def _move(ops: Operands, lane: str | None) -> None:
    ops.write(ops.last(), LANES.get(lane or "") or int(lane or 0) // 8)


@rule("mov([wdq])")
def _move_low(ops: Operands, lane: str) -> None:
    ops.write([ops.g.resize(ops.last()[0], LANES[lane])])


@rule("mov(s[sd])")
def _move_scalar(ops: Operands, lane: str) -> None:
    g, size = ops.g, LANES[lane]
    if ops.is_masked:
        opaque(ops)
        return
    low = g.extract(ops.last()[0], 0, size)
    rest = [] if ops.memory is not None else [g.extract(ops.sources()[0][0], size, 16 - size)]
    ops.write([g.join([low, *rest])])


@rule("mov(l|h|hl|lh)p[sd]")
def _move_half(ops: Operands, half: str) -> None:
    g = ops.g
    if ops.memory == 0:
        ops.write([g.extract(ops.last()[0], 8 * (half == "h"), 8)])
        return
    halves, other = (g.split(value[0], 8) for value in ops.sources())
    halves[half[-1] == "h"] = other[half == "hl"]
    ops.write([g.join(halves)])


@rule("mov(d|sl|sh)dup")
def _duplicate(ops: Operands, kind: str) -> None:
    lane = 8 if kind == "d" else 4
    kept = ops.elements(ops.last(), lane)[kind == "sh" :: 2]
    ops.write(ops.joined([each for each in kept for _ in range(2)]), lane)


@rule("pbroadcast([bwdq])")
@rule("broadcast(s[sd])")
def _broadcast(ops: Operands, lane: str) -> None:
    element = ops.g.resize(ops.last()[0], LANES[lane])
    ops.write(ops.joined([element] * (ops.size(0) // LANES[lane])), LANES[lane])


@rule(r"broadcast[if](?:128|(32|64)x\d)")
def _broadcast_block(ops: Operands, bits: str | None) -> None:
    block = ops.elements(ops.last(), 8)[: ops.span // 8]
    ops.write(ops.joined(block * (ops.size(0) // ops.span)), int(bits or 0) // 8)


@rule("pmov([zs])x([bwd])([wdq])")
def _widen(ops: Operands, sign: str, narrow: str, wide: str) -> None:
    lane, extension = LANES[wide], Op.SEXT if sign == "s" else Op.ZEXT
    elements = ops.elements(ops.last(), LANES[narrow])[: ops.size(0) // lane]
    ops.write(ops.joined([ops.g.resize(each, lane, extension) for each in elements]), lane)


@rule("pmov([wdq])([bwd])")
def _narrow(ops: Operands, wide: str, narrow: str) -> None:
    elements = ops.elements(ops.last(), LANES[wide])
    ops.write(ops.joined([ops.g.resize(each, LANES[narrow]) for each in elements]), LANES[narrow])


@rule("pinsr([bwdq])")
def _insert(ops: Operands, lane: str) -> None:
    value, (element,) = ops.sources()
    elements = ops.elements(value, LANES[lane])
    elements[(ops.imm or 0) % len(elements)] = ops.g.resize(element, LANES[lane])
    ops.write(ops.joined(elements))


@rule("pextr([bwdq])")
@rule("extract(ps)")
def _extract(ops: Operands, lane: str) -> None:
    elements = ops.elements(ops.last(), LANES[lane])
    ops.write([elements[(ops.imm or 0) % len(elements)]])


@rule(r"insert[if](?:128|(32|64)x\d)")
def _insert_block(ops: Operands, bits: str | None) -> None:
    value, block = ops.sources()
    start = (ops.imm or 0) * len(block) % len(value)
    value[start : start + len(block)] = block
    ops.write(value, int(bits or 0) // 8)


@rule(r"extract[if](?:128|(32|64)x\d)")
def _extract_block(ops: Operands, bits: str | None) -> None:
    value, count = ops.last(), ops.size(0) // 16
    start = (ops.imm or 0) * count % len(value)
    ops.write(value[start : start + count], int(bits or 0) // 8)


@rule("p?unpck([lh])(bw|wd|dq|qdq|ps|pd)")
def _unpack(ops: Operands, half: str, kind: str) -> None:
    g, lane, result = ops.g, _UNPACKED[kind], []
    for pair in zip(*ops.sources(), strict=True):
        a, b = (g.split(g.extract(each, 8 * (half == "h"), 8), lane) for each in pair)
        result.append(g.join([element for both in zip(a, b, strict=True) for element in both]))
    ops.write(result, lane)


@rule("pshuf(d|lw|hw)")
def _shuffle_words(ops: Operands, kind: str) -> None:
    g, lane, start, result = ops.g, LANES[kind[-1]], 4 * (kind == "hw"), []
    for part in ops.last():
        elements = g.split(part, lane)
        elements[start : start + 4] = [elements[start + n] for n in _fields(ops.imm, 2, 4)]
        result.append(g.join(elements))
    ops.write(result, lane)


@rule("(shuf|permil)(p[sd])")
def _shuffle_floats(ops: Operands, name: str, kind: str) -> None:
    if ops.imm is None:
        opaque(ops)
        return
    lane, count = LANES[kind], 16 // LANES[kind]
    sources = [ops.elements(value, lane) for value in ops.sources()] * (1 + (name == "permil"))
    fields = enumerate(_fields(ops.imm, count // 2, len(sources[0])))
    chosen = [sources[2 * n // count % 2][n - n % count + field] for n, field in fields]
    ops.write(ops.joined(chosen), lane)


@rule("pshufb")
def _shuffle_bytes(ops: Operands) -> None:
    g, pairs, counting = ops.g, zip(*ops.sources(), strict=True), int.from_bytes(b"\x8f" * 16)
    ops.write([g.binary(Op.SHUFFLE, a, g.with_constant(Op.AND, b, counting)) for a, b in pairs], 1)


@rule("perm(?:q|pd)")
def _permute_words(ops: Operands) -> None:
    if ops.imm is None:
        opaque(ops)
        return
    words = ops.elements(ops.last(), 8)
    fields = enumerate(_fields(ops.imm, 2, len(words)))
    ops.write(ops.joined([words[n - n % 4 + field] for n, field in fields]), 8)


@rule("perm2[if]128")
def _permute_blocks(ops: Operands) -> None:
    a, b = ops.sources()
    zero = ops.g.const(0, 16)
    ops.write([zero if field & 8 else (a + b)[field & 3] for field in _fields(ops.imm, 4, 2)])


@rule(r"shuf[if](32|64)x\d")
def _shuffle_blocks(ops: Operands, bits: str) -> None:
    sources = ops.sources()
    count = len(sources[0])
    fields = enumerate(_fields(ops.imm, count // 2, count))
    ops.write([sources[2 * n // count][field] for n, field in fields], int(bits) // 8)


@rule("palignr")
def _align_bytes(ops: Operands) -> None:
    pairs = zip(*ops.sources(), strict=True)
    ops.write([_bytes_from(ops, low, high, ops.imm or 0) for high, low in pairs], 1)


@rule("ps([lr])ldq")
def _shift_bytes(ops: Operands, side: str) -> None:
    zero, count = ops.g.const(0, 16), min(ops.imm or 0, 16)
    if side == "l":
        ops.write([_bytes_from(ops, zero, part, 16 - count) for part in ops.last()])
    else:
        ops.write([_bytes_from(ops, part, zero, count) for part in ops.last()])


@rule("align([dq])")
def _align_words(ops: Operands, lane: str) -> None:
    high, low = (ops.elements(value, LANES[lane]) for value in ops.sources())
    start = (ops.imm or 0) % len(low)
    ops.write(ops.joined((low + high)[start : start + len(low)]), LANES[lane])


@rule("pblend([wd])")
@rule("blend(p[sd])")
def _blend(ops: Operands, lane: str) -> None:
    sources = [ops.elements(value, LANES[lane]) for value in ops.sources()]
    fields = enumerate(_fields(ops.imm, 1, len(sources[0])))
    ops.write(ops.joined([sources[field][n] for n, field in fields]))


@rule("p?blendm([bwdq]|p[sd])")
def _blend_by_mask(ops: Operands, lane: str) -> None:
    old, new = (ops.elements(value, LANES[lane]) for value in ops.sources())
    if ops.instruction.zeroing_masking:
        old = [ops.g.const(0, LANES[lane])] * len(new)
    mask = ops.mask(len(new)) if ops.is_masked else ops.g.const(-1, 8)
    ops.write_register(ops.register(0), ops.blend(mask, new, old))


def _signs(ops: Operands, value: Value, lane: int) -> list[int]:
    return [ops.g.bit(each, 8 * lane - 1) for each in ops.elements(value, lane)]


@rule("p?blendv(b|p[sd])")
def _blend_by_signs(ops: Operands, kind: str) -> None:
    g, lane, (old, new, *mask) = ops.g, LANES[kind], ops.sources()
    signs = _signs(ops, mask[0] if mask else [g.get("XMM0")], lane)
    triples = zip(signs, ops.elements(new, lane), ops.elements(old, lane), strict=True)
    ops.write(ops.joined([g.select(*triple) for triple in triples]))


@rule("p?maskmov([dq]|p[sd])")
def _masked_move(ops: Operands, kind: str) -> None:
    g, lane, address = ops.g, LANES[kind], ops.address()
    addresses = [g.with_constant(Op.ADD, address, n) for n in range(0, ops.span, lane)]
    _access_elements(ops, addresses, _signs(ops, ops.read(1), lane), lane, None)


@rule("p?(?:gather|scatter)([dq])([dq]|p[sd])")
def _gather(ops: Operands, index_kind: str, kind: str) -> None:
    g, lane, is_masked = ops.g, LANES[kind], ops.is_masked
    indices = ops.elements(ops.read_register(ops.instruction.memory_index), LANES[index_kind])
    count = min(len(indices), ops.size(ops.memory == 0) // lane)
    mask = ops.instruction.op_mask if is_masked else ops.register(2)
    if is_masked:
        active = [g.bit(ops.mask(count), n) for n in range(count)]
    else:
        active = _signs(ops, ops.read(2), lane)[:count]
    old = None if ops.memory == 0 else ops.elements(ops.read(0), lane)
    _access_elements(ops, [ops.address(each) for each in indices[:count]], active, lane, old)
    ops.write_register(mask, [])


def _access_elements(
    ops: Operands, addresses: list[int], active: list[int], lane: int, old: list[int] | None
) -> None:
    """Load or store the active elements. Those that are not loaded keep `old`, or become zero."""
    g, results = ops.g, []
    stored = ops.elements(ops.last(), lane) if ops.memory == 0 else []
    g.check(Check.ADDRESS, *active)
    for n, (address, is_active) in enumerate(zip(addresses, active, strict=True)):
        g.guard = is_active
        if stored:
            g.store(address, stored[n])
        else:
            other = old[n] if old else g.const(0, lane)
            results.append(g.select(is_active, g.load(address, lane), other))
    g.guard = g.true
    if results:
        ops.write_register(ops.register(0), ops.joined(results))


@rule("zero(upper|all)")
def _zero(ops: Operands, part: str) -> None:
    for number in range(2 * ops.g.layout.machine.word_bytes):
        for start in range(16 * (part == "upper"), 64, 16):
            ops.g.put(f"ZMM{number}", ops.g.const(0, 16), start)
