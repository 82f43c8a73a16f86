"""Rules for the arithmetic of SSE, AVX and AVX-512.

SLEIGH only names most of these operations, and drops some of their operands. The rules keep lanes
apart. Logic is exact, since masks are made with it.
"""

from functools import reduce

from iced_x86 import RegisterExt

from .builder import Builder
from .ir import Check, Op
from .x86_operands import Operands, Value
from .x86_rules import LANES, any_set, rule

_LOGIC = {"and": Op.AND, "or": Op.OR, "xor": Op.XOR}


def _logic(g: Builder, name: str, a: int, b: int) -> int:
    if name == "xnor":
        return g.invert(g.binary(Op.XOR, a, b))
    return g.and_not(b, a) if name == "andn" else g.binary(_LOGIC[name], a, b)


def _lanes(ops: Operands, sources: list[Value], lane: int) -> Value:
    return [ops.g.unknown(16, parts, lane) for parts in zip(*sources, strict=True)]


def _flat(values: list[Value]) -> list[int]:
    return [part for value in values for part in value]


def _to_mask(ops: Operands, value: Value, lane: int) -> Value:
    """Return the top bit of each lane, in one word."""
    g, signs = ops.g, (ops.g.unary(Op.SIGNS, part, 8, lane) for part in value)
    placed = (g.with_constant(Op.LEFT, each, n * 16 // lane) for n, each in enumerate(signs))
    return [reduce(lambda a, b: g.binary(Op.OR, a, b), placed)]


@rule("p(and|andn|or|xor)([dq]?)")
@rule("(and|andn|or|xor)(p[sd])")
def _bitwise(ops: Operands, name: str, lane: str) -> None:
    pairs = zip(*ops.sources(), strict=True)
    ops.write([_logic(ops.g, name, a, b) for a, b in pairs], LANES.get(lane, 0))


@rule("pternlog([dq])")
def _ternary_logic(ops: Operands, lane: str) -> None:
    g = ops.g

    def expand(table: int, inputs: tuple[int, ...]) -> int:
        if not inputs:
            return g.const(-table, 16)
        rows = 1 << (len(inputs) - 1)
        high, low = divmod(table, 1 << rows)
        if high == low:
            return expand(low, inputs[1:])
        if high ^ low == (1 << rows) - 1:
            return g.binary(Op.XOR, inputs[0], expand(low, inputs[1:]))
        if_set = g.binary(Op.AND, expand(high, inputs[1:]), inputs[0])
        return g.binary(Op.OR, if_set, g.and_not(expand(low, inputs[1:]), inputs[0]))

    triples = zip(ops.read(0), *ops.sources(), strict=True)
    ops.write([expand(ops.imm or 0, triple) for triple in triples], LANES[lane])


@rule("ptest")
def _test(ops: Operands) -> None:
    g, pairs = ops.g, list(zip(ops.read(0), ops.read(1), strict=True))
    g.put("ZF", g.negate(any_set(g, [g.binary(Op.AND, a, b) for a, b in pairs])))
    g.put("CF", g.negate(any_set(g, [g.and_not(b, a) for a, b in pairs])))


@rule("pminub")
def _least_bytes(ops: Operands) -> None:
    """A zero hides the other byte. strlen relies on that, in blocks that pass the end."""
    g, result = ops.g, []
    for a, b in zip(*(ops.elements(each, 1) for each in ops.sources()), strict=True):
        has_zero = g.binary(Op.OR, g.is_zero(a), g.is_zero(b))
        result.append(g.select(has_zero, g.const(0, 1), g.unknown(1, [a, b])))
    ops.write(ops.joined(result), 1)


@rule("p(?:add|sub)(?:u?s)?([bwdq])")
@rule("p(?:avg|min[su]|max[su]|sign|s(?:ll|rl|ra)v|ro[lr]v|sh[lr]d)([bwdq])")
@rule("(?:add|sub|min|max)(p[sd])")
def _lanewise(ops: Operands, lane: str) -> None:
    sources = ops.sources()
    is_zero = "psub" in ops.name and sources[0] == sources[1]
    zeros = [ops.g.const(0, 16)] * len(sources[0])
    ops.write(zeros if is_zero else _lanes(ops, sources, LANES[lane]), LANES[lane])


@rule("p(?:abs|opcnt|lzcnt|ro[lr])([bwdq])")
def _lanewise_of_one(ops: Operands, lane: str) -> None:
    ops.write(_lanes(ops, [ops.last()], LANES[lane]), LANES[lane])


@rule("pmul(?:l|hu?|hrs)([wdq])")
@rule("pmulu?d(q)")
@rule("pmadd(?:ubs|w|52[lh]u)([wdq])")
@rule("mul(p[sd])")
def _product(ops: Operands, lane: str) -> None:
    sources = ops.sources()
    ops.g.check(Check.MULTIPLICATION, *_flat(sources))
    sources += [ops.read(0)] if "52" in ops.name else []
    ops.write(_lanes(ops, sources, LANES[lane]), LANES[lane])


@rule("(div|sqrt)(p[sd])")
def _quotient(ops: Operands, name: str, lane: str) -> None:
    sources = ops.sources() if name == "div" else [ops.last()]
    ops.g.check(Check.DIVISION, *_flat(sources))
    ops.write(_lanes(ops, sources, LANES[lane]), LANES[lane])


@rule("ps(?:ll|rl|ra)([wdq])")
def _shift(ops: Operands, lane: str) -> None:
    g, size = ops.g, LANES[lane]
    if ops.imm is not None:
        ops.write(_lanes(ops, [ops.last()], size), size)
        return
    value, count = ops.sources()
    everywhere = g.unknown(16, [g.extract(count[0], 0, 8)])
    ops.write(_lanes(ops, [value, [everywhere] * len(value)], size), size)


@rule("aes(?:enc|dec)(?:last)?|pclmulqdq")
def _blockwise(ops: Operands) -> None:
    ops.write(_lanes(ops, ops.sources(), 16))


@rule("p(?:cmp(eq|gt|u|)|(test)n?m)([bwdq])")
def _compare(ops: Operands, relation: str | None, _test: str | None, lane: str) -> None:
    a, b = ops.sources()
    if relation == "eq":  # exact, so that a solver can pass a comparison of public bytes
        result = [ops.g.equal_lanes(*pair, LANES[lane]) for pair in zip(a, b, strict=True)]
    elif a == b and relation == "gt":
        result = [ops.g.const(0, 16)] * len(a)
    else:
        result = _lanes(ops, [a, b], LANES[lane])
    if RegisterExt.is_k(ops.register(0)):
        ops.write_register(
            ops.register(0), _to_mask(ops, ops.masked(result, LANES[lane]), LANES[lane])
        )
    else:
        ops.write(result)


@rule("pmovmsk(b)")
@rule("movmsk(p[sd])")
@rule("pmov([bwdq])2m")
def _signs(ops: Operands, lane: str) -> None:
    ops.write(_to_mask(ops, ops.last(), LANES[lane]))


@rule("(add|sub|mul|div|min|max|sqrt|round|cvtu?s[ids]2)(s[sd])")
def _scalar_float(ops: Operands, name: str, lane: str) -> None:
    """Only the lowest lane is computed. What the others hold must not reach it."""
    g, size = ops.g, LANES[lane]
    (first,), (second,) = ops.sources()
    inputs = [g.extract(second, 0, min(ops.span or size, g.size(second)))]
    inputs += [] if name.startswith(("sqrt", "round", "cvt")) else [g.extract(first, 0, size)]
    if name in ("div", "sqrt", "mul"):
        g.check(Check.MULTIPLICATION if name == "mul" else Check.DIVISION, *inputs)
    if ops.is_masked:
        inputs += [ops.mask(1), g.extract(ops.read(0)[0], 0, size)]
    result = g.join([g.unknown(size, inputs), g.extract(first, size, 16 - size)])
    ops.write_register(ops.register(0), [result])


@rule("u?comi(s[sd])")
def _compare_floats(ops: Operands, lane: str) -> None:
    lowest = [ops.g.extract(ops.read(n)[0], 0, LANES[lane]) for n in (0, 1)]
    for flag in ("ZF", "PF", "CF"):
        ops.g.put(flag, ops.g.unknown_bit(lowest))


@rule("cvtt?(s[sd])2u?si")
def _float_to_integer(ops: Operands, lane: str) -> None:
    lowest = ops.g.extract(ops.last()[0], 0, LANES[lane])
    ops.write([ops.g.unknown(ops.size(0), [lowest])])


def _masks(ops: Operands, first: int, size: int) -> list[int]:
    return [ops.g.resize(ops.read(n)[0], size) for n in range(first, ops.count)]


@rule("k(mov|not|shift[lr]|andn?|or|xn?or|add)([bwdq])")
def _mask_logic(ops: Operands, name: str, width: str) -> None:
    g, (a, *rest) = ops.g, _masks(ops, 1, LANES[width])
    if name.startswith("shift"):
        a = g.binary(Op.LEFT if name == "shiftl" else Op.RIGHT, a, g.const(ops.imm or 0, 1))
    elif rest:
        a = g.binary(Op.ADD, a, rest[0]) if name == "add" else _logic(g, name, a, rest[0])
    ops.write([g.invert(a) if name == "not" else a])


@rule("kunpck([bwd])[wdq]")
def _mask_unpack(ops: Operands, width: str) -> None:
    ops.write([ops.g.join(_masks(ops, 1, LANES[width])[::-1])])


@rule("k(or|)test([bwdq])")
def _mask_test(ops: Operands, name: str, width: str) -> None:
    g, (a, b) = ops.g, _masks(ops, 0, LANES[width])
    tested = g.binary(Op.OR if name else Op.AND, a, b)
    g.put("ZF", g.is_zero(tested))
    g.put("CF", g.is_zero(g.invert(tested) if name else g.and_not(b, a)))
