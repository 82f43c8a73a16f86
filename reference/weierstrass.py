"""A curve y^2 = x^3 + a*x + b of prime order n, and the encodings of SEC 1, section 2.3."""

from ._sage import GF, Element, EllipticCurve


class Curve:
    """A named curve of prime order. Its points are Sage's own, on `E`."""

    def __init__(self, name: str, *, p: int, a: int, b: int, n: int, gx: int, gy: int) -> None:
        self.name, self.p, self.n = name, p, n
        self.size = (p.bit_length() + 7) // 8
        # Proving these primes would take seconds at each import. A test does it once.
        self.F, self.Fn = GF(p, proof=False), GF(n, proof=False)
        self.E = EllipticCurve(self.F, [a, b])
        self.G = self.E(gx, gy)

    def __repr__(self) -> str:
        return self.name

    def to_bytes(self, x: Element) -> bytes:
        return int(x).to_bytes(self.size, "big")

    def lift(self, x: Element, odd: int) -> Element:
        """Return the point with this x and this parity of y, or None if there is none."""
        square = self.F(x) ** 3 + self.E.a4() * x + self.E.a6()
        if not square.is_square():
            return None
        y = square.sqrt()
        return self.E(x, y if int(y) % 2 == odd else -y)

    def encode(self, P: Element, compressed: bool = False) -> bytes:
        if P.is_zero():
            return b"\0"
        if compressed:
            return bytes([2 + int(P[1]) % 2]) + self.to_bytes(P[0])
        return b"\4" + self.to_bytes(P[0]) + self.to_bytes(P[1])

    def decode(self, encoding: bytes) -> Element:
        """Invert `encode`. Raises ValueError for any bytes that it does not write."""
        if encoding == b"\0":
            return self.E(0)
        prefixes = {1 + self.size: (2, 3), 1 + 2 * self.size: (4,)}.get(len(encoding))
        if prefixes is None:
            raise ValueError("length")
        if encoding[0] not in prefixes:
            raise ValueError("prefix")
        starts = range(1, len(encoding), self.size)
        xy = [int.from_bytes(encoding[at : at + self.size], "big") for at in starts]
        if max(xy) >= self.p:
            raise ValueError("not canonical")
        P = self.lift(xy[0], encoding[0] % 2 if len(xy) == 1 else xy[1] % 2)
        if P is None or (len(xy) == 2 and P[1] != xy[1]):
            raise ValueError("not on the curve")
        return P
