"""Number theory, exhaustively on small numbers."""

from itertools import product

import pytest

from ctperf._params.number_theory import Fp2Number, is_prime, is_square, square_root


def test_is_prime():
    for n in (*range(-2, 300), 561, 2047, 3215031751):
        assert is_prime(n) == (n > 1 and all(n % d for d in range(2, min(n, 300))))


@pytest.mark.parametrize("p", [3, 13, 17, 97])
def test_square_roots(p):
    squares = {x * x % p for x in range(p)}
    for a in range(p):
        root = square_root(a, p)
        assert is_square(a, p) == (a in squares) == (root is not None)
        assert root is None or root * root % p == a


@pytest.mark.parametrize(("p", "beta"), [(11, -1), (17, 3)])
def test_fp2(p, beta):
    divisor = Fp2Number(p, beta, 2, 5)
    for x in (Fp2Number(p, beta, *pair) for pair in product(range(p), repeat=2)):
        root = (x * x).root()
        assert root in (x, x * -1)
        assert (root.c0 or root.c1) % 2 == 0
        assert x / divisor * divisor == x + divisor - divisor == x
