"""Testing and finding primes, against Sage."""

from contextlib import suppress
from random import Random

import pytest

from ctperf.reference._sage import ZZ
from support.bignum import SEED, E, Refused, call, decode, output, prime, scratch, sized


def verdict(p, *, safe=False, rounds=24):
    try:
        call("test_prime", [], *sized(p), safe, rounds, SEED, scratch())
    except Refused as status:
        return str(status)
    return "OK"


def expected(p, safe):
    if not ZZ(p).is_pseudoprime():
        return "NOT_PRIME"
    return "NOT_SAFE_PRIME" if safe and not ZZ(p // 2).is_pseudoprime() else "OK"


def search(bits, *, safe, e=E, seed=0):
    """The prime, and how many steps it took."""
    rng = Random(seed)
    for step in range(1, 10**5):
        with suppress(Refused):
            arguments = bits, safe, *sized(e), rng.randbytes(32), scratch()
            return decode(call("search_prime", [output((bits + 7) // 8)], *arguments)), step
    pytest.fail("no prime was found")


def test_small_integers(kernel):
    for p in range(130):
        assert verdict(p, safe=True, rounds=8) == expected(p, True)


def test_composites_that_fool_weaker_tests(kernel):
    k = next(k for k in range(2**64, 2**65) if all(ZZ(i * k + 1).is_prime() for i in (6, 12, 18)))
    carmichael = (6 * k + 1) * (12 * k + 1) * (18 * k + 1)
    # The third is a strong pseudoprime to every prime base up to 41.
    for n in (561, 2047, 3317044064679887385961981, carmichael, 2**128 + 1, prime(600) ** 2):
        assert verdict(n) == "NOT_PRIME"
    assert verdict(prime(600) ** 2, rounds=0) == "NOT_PRIME"


@pytest.mark.parametrize("twos", [1, 31, 32, 33, 63, 64, 65, 128, 500])
def test_primes_above_a_multiple_of_a_power_of_two(kernel, twos):
    p = next(k << twos | 1 for k in range(3, 10**5, 2) if ZZ(k << twos | 1).is_pseudoprime())
    assert verdict(p, rounds=8) == "OK"


def test_large_primes(kernel):
    for p in (prime(1025), prime(2048), 2**3217 - 1):
        assert verdict(p, rounds=1) == "OK"
    assert verdict(prime(1025), safe=True, rounds=1) == expected(prime(1025), True)
    assert verdict(2**4096 + 1) == "TOO_LONG"


@pytest.mark.parametrize(("bits", "safe"), [(64, True), (131, True), (513, False), (1024, False)])
def test_a_search(kernel, bits, safe):
    p, _ = search(bits, safe=safe)
    assert p >> bits - 2 == 3
    assert expected(p, safe) == "OK"


def test_a_safe_prime_for_a_key():
    p, _ = search(1024, safe=True)
    assert p >> 1022 == 3
    assert expected(p, True) == verdict(p, safe=True) == "OK"


def test_the_prime_suits_the_exponent():
    assert all(ZZ(search(96, safe=False, e=105, seed=i)[0] - 1).gcd(105) == 1 for i in range(20))


def test_the_sieve_covers_the_half_too():
    """Mertens's theorem expects (log 2^64 / 1.78 log 2^13)^2 = 7.6 steps; one side alone, 60."""
    assert 5 < sum(search(64, safe=True, seed=i)[1] for i in range(100)) / 100 < 10


@pytest.mark.parametrize(
    ("bits", "e", "status"), [(63, E, "PRIME_SIZE"), (2049, E, "PRIME_SIZE"), (64, 4, "INVALID")]
)
def test_a_bad_search(bits, e, status):
    with pytest.raises(Refused, match=status):
        call("search_prime", [output(512)], bits, 0, *sized(e), SEED, scratch())
