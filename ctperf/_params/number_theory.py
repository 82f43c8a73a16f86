"""Number theory on public integers. All of it takes variable time."""

from functools import cache, lru_cache
from hashlib import shake_128
from itertools import count

from ..errors import InvalidInput


@lru_cache
def is_prime(n: int) -> bool:
    """By Miller and Rabin. The bases are a hash of n, so each composite passes with probability
    below 2^-128."""
    if n < 5 or n % 2 == 0:
        return n in (2, 3)
    twos = two_adicity(n)
    for attempt in range(64):
        digest = shake_128(f"{n:x} {attempt}".encode()).digest(n.bit_length() // 8 + 17)
        power = pow(2 + int.from_bytes(digest) % (n - 3), n >> twos, n)
        if power == 1:
            continue
        for _ in range(twos):
            if power == n - 1:
                break
            power = power * power % n
        else:
            return False
    return True


def two_adicity(prime: int) -> int:
    """The largest s for which 2^s divides p - 1."""
    return ((prime - 1) & (1 - prime)).bit_length() - 1


def is_square(value: int, prime: int) -> bool:
    return pow(value, prime >> 1, prime) != prime - 1


@cache
def roots_of_unity(prime: int) -> tuple[int, ...]:
    """g^(2^i) for i < s, where g has order 2^s. The last is -1."""
    twos = two_adicity(prime)
    non_square = next(n for n in count(2) if not is_square(n, prime))
    powers = [pow(non_square, prime >> twos, prime)]
    while len(powers) < twos:
        powers.append(powers[-1] ** 2 % prime)
    return tuple(powers)


def square_root(square: int, prime: int) -> int | None:
    """By Tonelli and Shanks."""
    if square % prime == 0:
        return 0
    twos = two_adicity(prime)
    power = pow(square, prime >> twos + 1, prime)
    root, error = square * power % prime, square * power * power % prime
    while error != 1:
        order = next(k for k in count(1) if pow(error, 1 << k, prime) == 1)
        if order == twos:
            return None
        factor = roots_of_unity(prime)[twos - order - 1]
        root, error = root * factor % prime, error * factor * factor % prime
    return root


def even_root(square: int, prime: int) -> int:
    root = square_root(square, prime)
    if root is None:
        raise InvalidInput(f"{square % prime:#x} has no square root modulo {prime:#x}")
    return prime - root if root % 2 else root
