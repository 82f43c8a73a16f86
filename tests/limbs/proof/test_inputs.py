"""The parts of the input search: its generator, its replay and its equations."""

import random

import pytest

from ctperf.limbs import primes
from ctperf.limbs.ir.interpreter import run
from ctperf.limbs.proof.inputs import equations
from ctperf.limbs.proof.inputs.generator import InputGenerator
from ctperf.limbs.proof.inputs.replay import Replay
from ctperf.limbs.strategies import (
    Folded,
    Montgomery,
    Preshifted,
    Unsaturated,
    UnsaturatedMontgomery,
    WordFolding,
)

P, P256, GOLDILOCKS = 2**255 - 19, primes.NAMES["P-256"], 2**64 - 2**32 + 1
OPERATIONS = ("add_lazy", "sub_lazy", "reduce", "mul", "sqr", "mul_small", "from_words", "to_words")
FIELDS = [
    Folded(primes.NAMES["secp256k1"]),
    Unsaturated(2**130 - 5, 5, 32),
    Preshifted(P, 5),
    Montgomery(GOLDILOCKS),
    Montgomery(2**31 - 1, 32),
    Montgomery(primes.NAMES["BN254-Snarks"], scanning="product", redundant=True),
    UnsaturatedMontgomery(2**127 - 1, 3),
    WordFolding(primes.NAMES["P-192"]),
]


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_generated_inputs_are_in_bounds_and_the_replay_agrees_with_the_interpreter(field):
    for operation in (*OPERATIONS, "select"):
        program = field.program(operation, factor=121666)
        draws, replay = InputGenerator(program, random.Random(1)), Replay(program)
        drawn = [draws.any() for _ in range(40)]
        for inputs in [*draws.corners(), *drawn, *map(draws.varied, drawn)]:
            done, trace = run(program, *inputs), replay.trace(inputs)
            assert {word: trace[replay.slots[word]] for word in done.values} == done.values


@pytest.mark.parametrize("prime", [P, P256, GOLDILOCKS, primes.NAMES["P-224"]])
def test_roots(prime):
    rng = random.Random(prime)
    for _ in range(10):
        x, b = rng.randrange(1, prime), rng.randrange(1, prime)
        for a in (rng.randrange(1, prime), 0):
            root = equations.solve_quadratic(a, b, -a * x * x - b * x, prime)
            assert (a * (root * root - x * x) + b * (root - x)) % prime == 0
        assert (equations.square_root(x, prime) is None) == (pow(x, prime // 2, prime) != 1)
        assert equations.dyadic_root(8 * x + 1, 256) ** 2 % 2**256 == (8 * x + 1) % 2**256
        assert equations.dyadic_quotient(b * x, b, 256) * b % 2**256 == b * x % 2**256
