"""Reading a prime from an expression or a curve's name, and recognising its shape."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import SupportsIndex

from .._checks import integer, wrong_type
from .._params import curves
from .._params.expressions import evaluate
from .._params.number_theory import is_prime, two_adicity
from ..errors import InvalidInput

__all__ = ["NAMES", "Shape", "parse", "shape"]

MIN_BITS, MAX_BITS = 31, 768
_MAX_LENGTH = 1200


# The prime of the coordinates and the order of the group: the library's curves, and one more.
_CURVES = curves.primes() | {
    "Curve448": (
        2**448 - 2**224 - 1,
        2**446 - 0x8335DC163BB124B65129C96FDE933D8D723A70AADC873D6D54A7BB0D,
    ),
}
_ALIASES = {
    "Curve25519": ("Ed25519", "X25519", "edwards25519", "ristretto255"),
    "Curve448": ("Ed448", "X448", "edwards448"),
    **{name: curve.aliases for name, curve in curves.PRIME_ORDER.items()},
    "BN254-Snarks": ("alt_bn128",),
}

NAMES: dict[str, int] = {
    name + suffix: prime
    for curve, pair in _CURVES.items()
    for name in (curve, *_ALIASES.get(curve, ()))
    for suffix, prime in zip(("", ".order"), pair, strict=True)
} | {"Poly1305": 2**130 - 5}


def parse(prime: str | SupportsIndex) -> int:
    """Return the odd prime of 31 to 768 bits given by an integer, an expression or a curve's name.

    An expression has decimal and hexadecimal numbers, + - * ^ ** and brackets. A curve's name
    means the field of its coordinates, and with ".order" that of its scalars.
    """
    if isinstance(prime, str):
        value = _read(prime.strip())
    elif isinstance(prime, SupportsIndex):
        value = integer("prime", prime)
    else:
        raise wrong_type("prime", "a str or an int", prime)

    if value < 0:
        raise InvalidInput("the prime must be positive, and this number is negative")
    if not MIN_BITS <= value.bit_length() <= MAX_BITS:
        raise InvalidInput(
            f"the prime must have {MIN_BITS} to {MAX_BITS} bits, not {value.bit_length()}"
        )
    if value % 2 == 0:
        raise InvalidInput(f"{_expression(value)} is even, and the modulus must be an odd prime")
    factor = next((d for d in range(3, 1000, 2) if value % d == 0), None)
    if factor or not is_prime(value):
        evidence = f"it is divisible by {factor}" if factor else "it is composite"
        raise InvalidInput(f"{_expression(value)} is not prime: {evidence}")
    return value


def odd_prime(prime: SupportsIndex) -> int:
    """Return an integer after checking that it is an odd prime. Unlike `parse`, allow tiny ones."""
    value = integer("prime", prime)
    if value.bit_length() > MAX_BITS:
        raise InvalidInput(f"prime must have at most {MAX_BITS} bits, not {value.bit_length()}")
    if value == 2 or not is_prime(value):
        raise InvalidInput(f"prime must be an odd prime, and {value:#x} is not")
    return value


def _read(text: str) -> int:
    if len(text) > _MAX_LENGTH:
        raise InvalidInput(f"the expression has {len(text)} characters; {_MAX_LENGTH} is the most")
    if not text[:1].isalpha():
        return evaluate(text)

    def plain(name: str) -> str:
        return re.sub(r"[-_. ]", "", name.lower())

    known = {plain(name): name for name in NAMES}
    if plain(text) in known:
        return NAMES[known[plain(text)]]
    if re.fullmatch("[0-9a-fA-F]{8,}", text):
        raise InvalidInput("a hexadecimal number must start with 0x")
    longer = [key for key, name in known.items() if key.startswith(plain(text)) and "." not in name]
    near = [known[key] for key in sorted(longer) or get_close_matches(plain(text), known, 2, 0.7)]
    hint = f"did you mean {' or '.join(near)}?" if near else f"the curves are {', '.join(_CURVES)}"
    raise InvalidInput(f"{text[:40]!r} is neither a curve's name nor an expression: {hint}")


@dataclass(frozen=True)
class Shape:
    kind: str
    expression: str
    bits: int
    two_adicity: int

    def __str__(self) -> str:
        return f"{self.expression}, a {self.kind} prime of {self.bits} bits"


def shape(prime: int) -> Shape:
    """Classify a prime by the reduction that suits it.

    The kinds are Mersenne, pseudo-Mersenne (2^n - c for a short c), generalised Mersenne (a few
    signed powers of two), Montgomery-friendly (1 or -1 modulo 2^32), and generic.
    """
    bits = prime.bit_length()
    c = (1 << bits) - prime
    if c == 1:
        kind = "Mersenne"
    elif len(_signed_powers(prime)) <= 5 and c >> 16:
        kind = "generalised Mersenne"
    elif c.bit_length() <= min(bits // 2, 64):
        kind = "pseudo-Mersenne"
    elif prime % 2**32 in (1, 2**32 - 1):
        kind = "Montgomery-friendly"
    else:
        kind = "generic"
    return Shape(kind, _expression(prime), bits, two_adicity(prime))


def _signed_powers(value: int) -> list[int]:
    """Return the non-adjacent form of a value, as signed powers of two, largest first."""
    powers = []
    while value:
        lowest = value & -value
        powers.append(-lowest if value & (lowest << 1) else lowest)
        value -= powers[-1]
    return powers[::-1]


def _expression(value: int) -> str:
    """Write a value as a few powers of two and a small remainder, or else in hexadecimal."""
    powers = _signed_powers(value)
    large = [power for power in powers if abs(power) >> 16]
    if len(large) > 5:
        return hex(value)
    terms = [f"{'-' if power < 0 else '+'} 2^{power.bit_length() - 1}" for power in large]
    if rest := value - sum(large):
        terms.append(f"{'-' if rest < 0 else '+'} {abs(rest)}")
    return " ".join(terms).removeprefix("+ ")
