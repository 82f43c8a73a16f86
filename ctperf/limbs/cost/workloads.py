"""The workloads that are costed. Each updates a few elements in place, so it can run in a chain."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ... import _checks as checks
from ..emit.c import CModule
from ..formulas import basic, edwards, ladder, powers
from ..formulas.formula import Bit, Fe, Formula, select
from ..formulas.plan import Plan
from ..ir.program import Kind, Program
from ..strategies.snapshot import Snapshot

OPERATIONS = ("add", "sub", "neg", "mul", "sqr", "mul_small", "reduce", "select", "convert", "inv")
WORKLOADS = (*OPERATIONS, "point_add", "ladder_step", "scalar_mul")
USUAL = ("add", "sub", "mul", "sqr", "point_add", "ladder_step", "scalar_mul")

ELEMENTS = 9  # the most that a workload needs: a point and an addend

# The formulas are those of Curve25519. Over another prime they cost what any curve of that form
# would, whether or not it is a good one.
LADDER_STEP = ladder.step_formula(486662)


@Formula
def product(a: Fe, b: Fe) -> Fe:
    """out = a * b."""
    return a * b


@Formula
def small_multiple(a: Fe) -> Fe:
    """out = 121666 a."""
    return a * 121666


@Formula
def choice(a: Fe, b: Fe, bit: Bit) -> Fe:
    """out = a or b."""
    return select(bit, a, b)


@cache
def inversion(prime: int) -> Formula[[Fe], Fe]:
    return powers.power("invert", prime - 2)


@dataclass(frozen=True)
class Workload:
    code: str
    """C that reads `bit` and updates the array of elements `v`."""
    evaluate: Callable[[list[int], int], list[int]]
    """The same on integers. It returns the leading elements."""
    programs: Sequence[Program]
    """Each word program, as often as it runs."""
    parts: Counter[str] | None = None
    """If its code has loops: how often it does the work of each straight-line workload."""


def checked(names: Iterable[str]) -> tuple[str, ...]:
    """Check the names of workloads, and add those of the workloads that they are made of."""
    wanted = {names} if isinstance(names, str) else set(names)
    for name in sorted(wanted):
        checks.choice("workload", name, WORKLOADS)
    if "scalar_mul" in wanted:
        wanted |= {"ladder_step", "mul", "sqr"}
    if "inv" in wanted:
        wanted |= {"mul", "sqr"}
    return tuple(name for name in WORKLOADS if name in wanted)


def add_to(module: CModule, name: str) -> Workload:
    """Emit what the workload needs, and describe it."""
    field = module.field
    match name:
        case "reduce":
            return Workload("fe_reduce(v, v);", lambda v, _: v, [field.program("reduce")])
        case "convert":
            size = len(field.word_offsets) * field.lanes
            code = f"word w[{size}]; fe_to_words(w, v); FORGET(w); fe_from_words(v, w);"
            programs = [field.program("to_words"), field.program("from_words")]
            return Workload(code, lambda v, _: v, programs)
        case "inv":
            return _inversion(module)
        case "scalar_mul":
            return _scalar_multiplication(module)
    formulas: dict[str, Formula[..., Any]] = {
        "add": basic.add,
        "sub": basic.sub,
        "neg": basic.neg,
        "mul": product,
        "sqr": powers.square_one,
        "mul_small": small_multiple,
        "select": choice,
        "point_add": edwards.point_add,
        "ladder_step": LADDER_STEP,
    }
    return _chain(module, formulas[name])


def _chain(module: CModule, formula: Formula[..., Any]) -> Workload:
    """Return the workload that runs a formula, with its result replacing its first argument."""
    arguments, used = ["(void *)v"], 0
    for port in formula.parameters:
        arguments.append("bit" if port.kind is Kind.BIT else f"(void *)(v + {used})")
        used += 0 if port.kind is Kind.BIT else len(port.loose)
    return Workload(
        f"{module.add(formula)}({', '.join(arguments)});",
        lambda v, bit: formula.evaluate(*v[:used], bit),
        list(_programs(formula, module.field)),
    )


def _programs(formula: Formula[..., Any], field: Snapshot) -> Iterator[Program]:
    for action in Plan(formula, field).actions:
        if isinstance(action.routine, Program):
            yield action.routine
        elif isinstance(action.routine, Formula):
            yield from list(_programs(action.routine, field)) * action.times


def _inversion(module: CModule) -> Workload:
    prime = module.field.prime
    power = _chain(module, inversion(prime))
    parts = Counter(program.name for program in power.programs)
    return Workload(power.code, lambda v, _: [pow(v[0], prime - 2, prime)], power.programs, parts)


def _scalar_multiplication(module: CModule) -> Workload:
    """A ladder over as many bits as the prime has, and the division that ends it."""
    prime, bits = module.field.prime, module.field.bits
    step, invert, multiply = (add_to(module, name) for name in ("ladder_step", "inv", "mul"))
    code = (
        f"for (int i = 0; i < {bits}; i++) {{ bit ^= i & 1; {step.code} }} "
        f"{{ fe *const z = v + 1; {module.add(inversion(prime))}(z, z); }} {multiply.code}"
    )

    def evaluate(v: list[int], bit: int) -> list[int]:
        for i in range(bits):
            bit ^= i & 1
            v = [*(x % prime for x in step.evaluate(v, bit)), *v[4:]]
        z = pow(v[1], prime - 2, prime)
        return [v[0] * z, z, *v[2:]]

    programs = [*step.programs] * bits + [*invert.programs, *multiply.programs]
    parts = Counter(ladder_step=bits, mul=1) + Counter(invert.parts)
    return Workload(code, evaluate, programs, parts)
