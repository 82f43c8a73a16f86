"""Hashing to elliptic curves in the symbols of RFC 9380: the textbook form of each map.

The library has the branch-free forms, which share no step with these.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

from ._sage import Element, PolynomialRing
from .edwards import montgomery_curve

Expander: TypeAlias = Callable[[bytes, bytes, int], bytes]
_OVERSIZE = b"H2C-OVERSIZE-DST-"
_XOF_SECURITY = {"shake_128": 128, "shake_256": 256}


def expand_message_xmd(msg: bytes, DST: bytes, len_in_bytes: int, hash: str) -> bytes:
    def H(data: bytes) -> bytes:
        return hashlib.new(hash, data).digest()

    ell = -(-len_in_bytes // len(H(b"")))
    if ell > 255 or len_in_bytes > 65535:
        raise ValueError("the output is too long")
    DST_prime = _with_length(H(_OVERSIZE + DST) if len(DST) > 255 else DST)
    Z_pad = bytes(hashlib.new(hash).block_size)
    b_0 = H(Z_pad + msg + len_in_bytes.to_bytes(2, "big") + b"\0" + DST_prime)
    b = [H(b_0 + b"\1" + DST_prime)]
    for i in range(2, ell + 1):
        mixed = bytes(x ^ y for x, y in zip(b_0, b[-1], strict=True))
        b.append(H(mixed + bytes([i]) + DST_prime))
    return b"".join(b)[:len_in_bytes]


def expand_message_xof(msg: bytes, DST: bytes, len_in_bytes: int, hash: str) -> bytes:
    """Expand a message with SHAKE. A long tag is hashed down at the hash's security level k."""
    H = {"shake_128": hashlib.shake_128, "shake_256": hashlib.shake_256}[hash]
    if len_in_bytes > 65535:
        raise ValueError("the output is too long")
    if len(DST) > 255:
        DST = H(_OVERSIZE + DST).digest(2 * _XOF_SECURITY[hash] // 8)
    return H(msg + len_in_bytes.to_bytes(2, "big") + _with_length(DST)).digest(len_in_bytes)


def expander(hash: str) -> Expander:
    expand = expand_message_xof if hash in _XOF_SECURITY else expand_message_xmd
    return lambda msg, DST, len_in_bytes: expand(msg, DST, len_in_bytes, hash)


def _with_length(DST: bytes) -> bytes:
    return DST + bytes([len(DST)])


def hash_to_field(
    msg: bytes, count: int, DST: bytes, F: Element, expand: Expander, k: int
) -> list[Element]:
    """Hash to elements of F = GF(p^m), with the powers of its generator as the basis."""
    m, L = int(F.degree()), -(-(int(F.characteristic()).bit_length() + k) // 8)
    uniform = expand(msg, DST, count * m * L)
    e = [F(int.from_bytes(uniform[at : at + L], "big")) for at in range(0, len(uniform), L)]
    return [sum(e[i * m + j] * F.gen() ** j for j in range(m)) for i in range(count)]


def sgn0(x: Element) -> int:
    """The parity of the first coefficient that is not zero."""
    coefficients = [x] if x.parent().degree() == 1 else x.polynomial().list()
    return next((int(c) % 2 for c in coefficients if c), 0)


def _root(square: Element, sign: int) -> Element:
    y = square.sqrt()
    return y if sgn0(y) == sign else -y


def _inv0(x: Element) -> Element:
    return 1 / x if x else x


def _signed(F: Element, start: Element) -> Iterator[Element]:
    """Yield the candidates for Z, in the order in which appendix H tries them."""
    return (sign * (F(start) + step) for step in count() for sign in (1, -1))


class Isogeny:
    """(x, y) -> (x_num / x_den, y * y_num / y_den). The constant terms come first."""

    def __init__(self, target: Element, *polynomials: Sequence[Element]) -> None:
        ring = PolynomialRing(target.base_field(), "x")
        self.target = target
        self.x_num, self.x_den, self.y_num, self.y_den = (ring(list(c)) for c in polynomials)

    def __call__(self, P: Element) -> Element:
        x, y = P[0], P[1]
        if P.is_zero() or self.x_den(x) == 0:
            return self.target(0)
        return self.target(self.x_num(x) / self.x_den(x), y * self.y_num(x) / self.y_den(x))


class _WeierstrassMap:
    def __init__(self, E: Element) -> None:
        self.E, self.F, self.A, self.B = E, E.base_field(), E.a4(), E.a6()

    def g(self, x: Element) -> Element:
        return x**3 + self.A * x + self.B

    def _first_point(self, candidates: Sequence[Element], u: Element) -> Element:
        x = next(x for x in candidates if self.g(x).is_square())
        return self.E(x, _root(self.g(x), sgn0(u)))


class SSWU(_WeierstrassMap):
    """The simplified SWU map: section 6.6.2, and 6.6.3 if an isogeny leads to the target curve."""

    def __init__(
        self, E: Element, Z: Element = None, isogeny: Callable[[Element], Element] | None = None
    ) -> None:
        super().__init__(E)
        assert self.A * self.B != 0
        self.isogeny = isogeny or (lambda P: P)
        candidates = _signed(self.F, self.F.gen())
        self.Z = next(filter(self.suits, candidates)) if Z is None else self.F(Z)

    def suits(self, Z: Element) -> bool:
        x = PolynomialRing(self.F, "x").gen()
        if Z.is_square() or Z == -1 or not self.g(self.B / (Z * self.A)).is_square():
            return False
        return bool((self.g(x) - Z).is_irreducible())

    def exceptional_inputs(self) -> list[Element]:
        """Return the inputs u for which Z^2 u^4 + Z u^2 is zero."""
        return [self.F(0), *_both_roots(-1 / self.Z)]

    def __call__(self, u: Element) -> Element:
        u, A, B, Z = self.F(u), self.A, self.B, self.Z
        tv1 = _inv0(Z**2 * u**4 + Z * u**2)
        x1 = -B / A * (1 + tv1) if tv1 else B / (Z * A)
        return self.isogeny(self._first_point((x1, Z * u**2 * x1), u))


class SvdW(_WeierstrassMap):
    """Shallue and van de Woestijne's map, section 6.6.1."""

    def __init__(self, E: Element, Z: Element = None) -> None:
        super().__init__(E)
        self.Z = next(filter(self.suits, _signed(self.F, 1))) if Z is None else self.F(Z)

    def suits(self, Z: Element) -> bool:
        product = -(3 * Z**2 + 4 * self.A) * self.g(Z)
        has_point = self.g(Z).is_square() or self.g(-Z / 2).is_square()
        return bool(product != 0 and product.is_square() and has_point)

    def exceptional_inputs(self) -> list[Element]:
        """Return the inputs u for which (1 + u^2 g(Z)) (1 - u^2 g(Z)) is zero."""
        return [*_both_roots(1 / self.g(self.Z)), *_both_roots(-1 / self.g(self.Z))]

    def __call__(self, u: Element) -> Element:
        u, Z, gZ = self.F(u), self.Z, self.g(self.Z)
        slope = 3 * Z**2 + 4 * self.A
        tv1, tv2 = 1 - u**2 * gZ, 1 + u**2 * gZ
        tv3 = _inv0(tv1 * tv2)
        tv5 = u * tv1 * tv3 * _root(-gZ * slope, 0)
        x3 = Z - 4 * gZ / slope * (tv2**2 * tv3) ** 2
        return self._first_point((-Z / 2 - tv5, -Z / 2 + tv5, x3), u)


class Elligator2:
    """Section 6.7.1, onto K t^2 = s^3 + J s^2 + s as `edwards.montgomery_curve` represents it."""

    def __init__(self, J: Element, K: Element, Z: Element = None) -> None:
        self.J, self.K, self.F, self.E = J, K, J.parent(), montgomery_curve(J, K)
        non_squares = (z for z in _signed(self.F, self.F.gen()) if not z.is_square())
        self.Z = next(non_squares) if Z is None else self.F(Z)

    def exceptional_inputs(self) -> list[Element]:
        return [self.F(0), *_both_roots(-1 / self.Z)]

    def __call__(self, u: Element) -> Element:
        u, J, K = self.F(u), self.J, self.K
        x = -(J / K) * _inv0(1 + self.Z * u**2) or -(J / K)

        def g(x: Element) -> Element:
            return x**3 + J / K * x**2 + x / K**2

        x, sign = (x, 1) if g(x).is_square() else (-x - J / K, 0)
        s, t = x * K, _root(g(x), sign) * K
        return self.E(K * s, K**2 * t)


def _both_roots(square: Element) -> list[Element]:
    return [_root(square, 0), _root(square, 1)] if square.is_square() else []


@dataclass(frozen=True)
class Suite:
    """A hash-to-curve suite. `map` takes an element of its field `F` to a point."""

    map: Element
    hash_name: str = "sha256"
    k: int = 128
    clear_cofactor: Callable[[Element], Element] = lambda P: P

    def field_elements(self, msg: bytes, count: int, dst: bytes) -> list[Element]:
        return hash_to_field(msg, count, dst, self.map.F, expander(self.hash_name), self.k)

    def hash(self, msg: bytes, dst: bytes) -> Element:
        """hash_to_curve, of the suites that end in _RO_."""
        Q0, Q1 = map(self.map, self.field_elements(msg, 2, dst))
        return self.clear_cofactor(Q0 + Q1)

    def encode(self, msg: bytes, dst: bytes) -> Element:
        """encode_to_curve, of the suites that end in _NU_."""
        return self.clear_cofactor(self.map(*self.field_elements(msg, 1, dst)))
