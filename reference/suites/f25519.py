"""Field vectors: bytes in and out, and raw limbs at and within their bounds in each layout."""

from collections.abc import Iterator

from .. import f25519
from .._sage import Element
from ..f25519 import F, p, sqrt_m1, to_bytes
from ..limbs import F25519, Limbs, Strategy
from ..limbs.strategy import within
from .inputs import Cases, Stream, Suite, around

# Results on either side of the final subtraction of p.
_DELICATE = [0, 1, 18, 19, 37, 38, p - 19, p - 1]


def suites() -> dict[str, Suite]:
    raw = {f"f25519_{layout}": _raw(layout) for layout in ("4x64", "5x51", "10x25.5")}
    return {"f25519": {"from_bytes": _from_bytes(), "sqrt_ratio": _sqrt_ratio()}, **raw}


def _from_bytes() -> Cases:
    stream = Stream("f25519/from_bytes")
    edges = around([0, 2**51, 2**64, 2**128, 2**204, p, 2**255, 2 * p, 2**256], below=2**256)
    for n in edges + [stream.below(2**256) for _ in range(4)]:
        yield {"input": to_bytes(n), "value": to_bytes(F(n))}


def _sqrt_ratio() -> Cases:
    stream = Stream("f25519/sqrt_ratio")
    pairs = [(F(u), F(v)) for u in (0, 1, 2, -1) for v in (0, 1, -2)]
    for _ in range(3):
        # The candidate root is off by a different fourth root of unity in each of these.
        v, fourth_power = F(stream.below(p)), F(stream.below(p)) ** 4
        pairs += [(v * fourth_power * 2**i, v) for i in range(4)]
    for u, v in [*pairs, (sqrt_m1, F(1)), (-sqrt_m1, F(1))]:
        square, root = f25519.sqrt_ratio(u, v)
        yield {"u": to_bytes(u), "v": to_bytes(v), "square": square, "root": to_bytes(root)}


def _raw(layout: str) -> Suite:
    model = F25519[layout]
    return {
        "word": model.word,
        "offsets": model.offsets,
        "tight": _text(model.tight),
        "loose": _text(model.loose),
        "neg_inv": _neg_inv(model, Stream(f"{layout}/neg_inv")),
        "add_sub": _add_sub(model, Stream(f"{layout}/add_sub")),
        "sqr_reduce": _sqr_reduce(model, Stream(f"{layout}/sqr_reduce")),
        "mul": _mul(model, Stream(f"{layout}/mul")),
    }


def _neg_inv(model: Strategy, stream: Stream) -> Cases:
    for a in _elements(model, model.tight, stream):
        x = model.value(a)
        yield {"a": _text(a), **_results(value=x, neg=-x, inv=f25519.inverse(x))}


def _add_sub(model: Strategy, stream: Stream) -> Cases:
    pairs = list(_pairs(model, model.tight, stream))
    for result in _DELICATE:
        a = _extreme(model, model.tight, stream)
        x = model.value(a)
        pairs += [(a, model.split(int(result - x))), (a, model.split(int(x - result)))]
    for a, b in pairs:
        x, y = model.value(a), model.value(b)
        yield {"a": _text(a), "b": _text(b), **_results(add=x + y, sub=x - y)}


def _sqr_reduce(model: Strategy, stream: Stream) -> Cases:
    roots = [model.split(int(f25519.sqrt(F(n)))) for n in _DELICATE if F(n).is_square()]
    for a in _elements(model, model.loose, stream) + roots:
        x = model.value(a)
        yield {"a": _text(a), **_results(reduce=x, sqr=x**2)}


def _mul(model: Strategy, stream: Stream) -> Cases:
    pairs = list(_pairs(model, model.loose, stream))
    for result in _DELICATE + [2**offset - 1 for offset in model.offsets[1:]]:
        a = _extreme(model, model.loose, stream)
        pairs.append((a, model.split(int(result * f25519.inverse(model.value(a))))))
    for a, b in pairs:
        yield {"a": _text(a), "b": _text(b), **_results(mul=model.value(a) * model.value(b))}


def _elements(model: Strategy, largest: list[int], stream: Stream) -> list[list[int]]:
    """The corners of the bounds, the multiples of p, and mixtures of extreme limbs."""
    n = model.count
    corners = [largest, [min(2**w, most) for w, most in zip(model.widths, largest, strict=True)]]
    corners += [[largest[i] * (i % 2 == odd) for i in range(n)] for odd in (0, 1)]
    corners += [[largest[i] * (i == j) for i in range(n)] for j in range(n)]
    multiples = map(model.split, around([0, p, 2**255, 2 * p, 8 * p], below=2**259))
    return [
        *corners,
        *(limbs for limbs in multiples if within(limbs, largest)),
        *(_extreme(model, largest, stream) for _ in range(8)),
        *([stream.below(most + 1) for most in largest] for _ in range(2)),
    ]


def _pairs(
    model: Strategy, largest: list[int], stream: Stream
) -> Iterator[tuple[list[int], list[int]]]:
    corners = [largest, *map(model.split, (0, 1, p, 2**255 - 1))]
    yield from ((a, b) for a in corners for b in corners)
    for _ in range(24):
        yield _extreme(model, largest, stream), _extreme(model, largest, stream)


def _extreme(model: Strategy, largest: list[int], stream: Stream) -> list[int]:
    return [
        min(most, stream.choice([0, 1, 2**width - model.c, 2**width - 1, 2**width, most - 1, most]))
        for width, most in zip(model.widths, largest, strict=True)
    ]


def _text(limbs: Limbs) -> str:
    return " ".join(f"{limb:x}" for limb in limbs)


def _results(**values: Element) -> dict[str, bytes]:
    return {name: to_bytes(value) for name, value in values.items()}
