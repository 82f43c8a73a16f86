"""G1, G2, Jubjub and Bandersnatch: points of every kind, awkward scalars and bad encodings."""

from collections.abc import Iterator
from itertools import product

from .. import embedded
from .._sage import ZZ, Element
from ..lattices import Lattice
from ..pairing import encoding
from ..pairing.curve import Curve
from ..pairing.groups import Group
from ..pairing.tower import coefficients, from_coefficients
from .inputs import Cases, Stream, Suite


def suites() -> dict[str, Suite]:
    return {name.lower(): Edwards(group).suite() for name, group in embedded.GROUPS.items()}


def big_endian(numbers: list[int], modulus: int) -> bytes:
    return b"".join(n.to_bytes(-(-modulus.bit_length() // 8), "big") for n in numbers)


def corners(lattice: Lattice) -> list[int]:
    """Return scalars whose short vectors are as long as they get, one of each opposite pair."""
    columns = [*zip(*lattice.basis, strict=True)]
    signs = [(1, *rest) for rest in product((1, -1), repeat=len(columns) - 1)]
    sums = ([sum(s * b for s, b in zip(row, c, strict=True)) for c in columns] for row in signs)
    return [lattice.scalar([total // 2 for total in vector]) for vector in sums]


class _Vectors:
    """The cases that do not depend on the curve's form. They name points by their position."""

    points: dict[str, Element]

    def __init__(self, curve: str, number: int, group: Element, lattice: Lattice | None) -> None:
        self.curve, self.number, self.group, self.lattice = curve, number, group, lattice
        self.stream = Stream(f"{curve}/G{number}")
        P = group.generator * self.stream.below(group.order)
        self.points = {"identity": group.identity, "generator": group.generator, "P": P, "-P": -P}

    def xy(self, P: Element) -> bytes:
        raise NotImplementedError

    def encode(self, P: Element) -> bytes:
        raise NotImplementedError

    def decode(self, data: bytes) -> Element:
        raise NotImplementedError

    def encodings(self) -> Iterator[bytes]:
        raise NotImplementedError

    def suite(self) -> Suite:
        facts = {"curve": self.curve, "group": self.number}
        cases = {"points": self._points(), "add": self._add(), "mul": self._mul()}
        return facts | cases | {"msm": self._msm(), "decode": self._decode()}

    def _points(self) -> Cases:
        for note, P in self.points.items():
            case = {"note": note, "xy": self.xy(P), "encoding": self.encode(P)}
            if not self.group.contains(P):
                case["cleared"] = self.xy(self.group.clear_cofactor(P))
            yield case | {"in_subgroup": "cleared" not in case}

    def _add(self) -> Cases:
        """Equal and opposite points, and points whose difference has small order."""
        P = [*self.points.values()]
        pairs = [(0, 0), (0, 2), (2, 0), (1, 2), (2, 2), (2, 3)]
        pairs += [pair for i in range(4, len(P)) for pair in ((i, i), (2, i))]
        for a, b in pairs:
            yield {"a": a, "b": b, "sum": self.xy(P[a] + P[b])}

    def _mul(self) -> Cases:
        P, r = [*self.points.values()], self.group.order
        cases = [(0, 5), (2, 0), (1, r - 1), (2, r - 2), (1, self.stream.below(r))]
        if self.lattice:
            cases += [(2, k) for k in (self.lattice.eigenvalue, *corners(self.lattice)[:2])]
        cases += [(i, r + 2) for i in range(4, len(P))]
        for a, k in cases:
            yield {"a": a, "scalar": big_endian([k], r), "product": self.xy(P[a] * k)}

    def _msm(self) -> Cases:
        P, r = [*self.points.values()], self.group.order
        k, other = self.stream.below(r), self.stream.below(r)
        mixed = [(0, k), (1, r - 1), (2, k), (2, k), (3, other), (1, 0)]
        for terms in ([], [(2, k), (3, k)], mixed):
            yield {
                "members": [a for a, _ in terms],
                "scalars": big_endian([k for _, k in terms], r),
                "sum": self.xy(sum((P[a] * k for a, k in terms), self.group.identity)),
            }

    def _decode(self) -> Cases:
        for data in self.encodings():
            try:
                yield {"encoding": data, "valid": True, "xy": self.xy(self.decode(data))}
            except ValueError as error:
                yield {"encoding": data, "valid": False, "note": str(error)}


class Weierstrass(_Vectors):
    def __init__(self, curve: Curve, name: str) -> None:
        group: Group = curve.groups[name]
        super().__init__(curve.name, int(name[1]), group, group.lattice)
        self.hashing = curve.suites[name]
        if group.cofactor > 1:
            self.points["a point of the curve"] = self._any_point()
            small = [int(q) for q, _ in ZZ(group.cofactor).factor(limit=2**14) if q < 2**14][:2]
            for prime in small:
                self.points[f"order {prime}"] = self._of_order(prime)
            for prime in small[:1]:
                self.points[f"P + order {prime}"] = self.points["P"] + self.points[f"order {prime}"]

    def _element(self) -> Element:
        flat = [self.stream.below(self.group.p) for _ in range(self.group.field.degree())]
        return from_coefficients(self.group.field, flat)

    def _any_point(self) -> Element:
        return self.hashing.map(self._element())

    def _of_order(self, prime: int) -> Element:
        rest = ZZ(self.group.cofactor * self.group.order).prime_to_m_part(prime)
        while not (T := rest * self._any_point()):
            pass
        while prime * T:
            T *= prime
        return T

    def xy(self, P: Element) -> bytes:
        return xy(P)

    def encode(self, P: Element) -> bytes:
        return encoding.encode(self.group, P)

    def decode(self, data: bytes) -> Element:
        return encoding.decode(self.group, data)

    def encodings(self) -> Iterator[bytes]:
        group, P = self.group, self.points["P"]
        size, shift = encoding.coefficient_bytes(group), 8 - encoding.flag_bits(group)
        short, zeros = self.encode(P), bytes(len(self.encode(P)))
        long = encoding.encode(group, P, compressed=False)

        def flagged(first: int, data: bytes) -> bytes:
            return bytes([(first >> shift << shift) | data[0] % 2**shift]) + data[1:]

        yield from (flagged(first, zeros) for first in range(0, 256, 2**shift))
        yield from (long, flagged(128, long), flagged(0, short), short[:-1])
        yield encoding.encode(group, group.identity, compressed=False)
        yield self.encode(group.identity)[:-1] + b"\1"
        yield long[:-1] + bytes([long[-1] ^ 1])
        yield long[:-size] + big_endian([int.from_bytes(long[-size:]) + group.p], group.p)
        has_point = {n: (n**3 + group.b).is_square() for n in range(1, 30)}
        on, off = (next(n for n in has_point if has_point[n] == want) for want in (True, False))
        for x in (on + group.p, off):
            yield flagged(128, zeros[size:] + big_endian([x], group.p))
        if T := self.points.get("order 2"):  # y = 0 has no larger root
            yield flagged(0b101 << 5, self.encode(T))

    def suite(self) -> Suite:
        return super().suite() | {"map": self._map(), "hash": self._hash()}

    def _map(self) -> Cases:
        F, to_curve = self.group.field, self.hashing.map
        # The sign of a multiple of u comes from its second coefficient.
        for u in dict.fromkeys([F(0), -F.gen(), *to_curve.exceptional_inputs()[:2]]):
            yield {"u": big_endian(coefficients(u), self.group.p), "point": xy(to_curve(u))}

    def _hash(self) -> Cases:
        for uniform, function in ((True, self.hashing.hash), (False, self.hashing.encode)):
            message, dst = self.stream.take(12), self.stream.take(16)
            point = xy(function(message, dst))
            yield {"message": message, "dst": dst, "uniform": uniform, "point": point}


class Edwards(_Vectors):
    def __init__(self, group: embedded.Group) -> None:
        super().__init__(group.name, 1, group, getattr(group, "lattice", None))
        ys = [y for y in map(embedded.F, range(2, 40)) if group.curve.x_squared(y).is_square()]
        self.lifted = [group.lift(y, odd_x=False) for y in ys]
        self.off_curve = next(y for y in range(2, 40) if y not in ys)
        self.points["order 2"] = group.curve(0, -1)
        self.points["P + order 2"] = self.points["P"] + group.curve(0, -1)
        # On Bandersnatch, the other points outside the subgroup have multiples at infinity.
        if group.curve.a.is_square():
            T = next(T for Q in self.lifted if (T := Q * group.order) * 4 != group.identity)
            self.points |= {"order 4": T + T, "order 8": T, "P + order 8": self.points["P"] + T}

    def xy(self, P: Element) -> bytes:
        return big_endian([int(P.x), int(P.y)], embedded.p)

    def encode(self, P: Element) -> bytes:
        return bytes(self.group.encode(P))

    def decode(self, data: bytes) -> Element:
        return self.group.decode(data)

    def encodings(self) -> Iterator[bytes]:
        p, curve = embedded.p, self.group.curve
        poles = (curve.a / curve.d).sqrt(all=True, extend=False)
        ys = [0, 1, p - 1, p, p + 1, 2**255 - 1, self.off_curve, *sorted(map(int, poles))]
        ys += [int(Q.y) for Q in self.lifted[:4]]
        yield from ((y + top).to_bytes(32, "little") for y in ys for top in (0, 2**255))
        yield self.encode(self.points["P"])[:-1]


def xy(P: Element) -> bytes:
    """Write x and y, each with its constant coefficient first, or nothing for infinity."""
    p = int(P.curve().base_field().characteristic())
    return big_endian([c for a in P.xy() for c in coefficients(a)], p) if P else b""
