"""Generates the types, arithmetic kernels and constants of a pairing's tower of fields."""

from collections.abc import Sequence
from types import SimpleNamespace

from ..limbs.emit.c import CModule
from ..limbs.emit.c.calls import initialiser
from ..limbs.emit.c.signature import record_type
from ..limbs.formulas.lazy import Eager, Lazy
from ..limbs.formulas.plan import Plan
from ..limbs.formulas.towers import TowerFormulas
from ..limbs.ir.builder import OutOfBounds

Value = int | Sequence[int]  # in Fp or in Fp2

_TOP = """\
/* The tower over ft, the field of the twist. */
typedef $pair ft2;
typedef $triple ft3;
typedef struct {
    ft3 c0, c1;
} ft6;

static const ft3 ft3_one = {.c0 = $one};
static const ft6 ft6_one = {.c0 = {.c0 = $one}};"""


def element(module: CModule, value: Value) -> str:
    """Return the C initialiser of a field element, or of nested sequences of them."""
    if isinstance(value, int):
        return initialiser(module.field.encode(value), module.field.word)
    return "{" + ", ".join(element(module, coefficient) for coefficient in value) + "}"


def extend(module: CModule, curve: SimpleNamespace) -> None:
    """Add the tower to the module of Fp."""
    quadratic = curve.g2.degree == 2
    module.write(
        "/* A sum of products before its reduction, times the square of an element's factor. */\n"
        "typedef struct {\n    $word v[2 * ${FE}_WORDS];\n} ${fe}_wide;"
    )
    module.define("TWIST_DEGREE", curve.g2.degree)
    for name in ("double", "triple", "mul_add", "mul_sub"):
        _add_kernel(module, f"fp_{name}", name)
    beta, xi = (curve.beta, curve.xi) if quadratic else (None, (curve.xi,))
    if quadratic:
        module.write(f"#define BETA ({beta})")
        module.add(TowerFormulas(Eager()).multiple("mul_beta", [curve.beta]), "fp_mul_beta")
        for name in ("add", "sub", "neg", "double", "triple", "mul", "sqr", "mul_add", "mul_sub"):
            _add_kernel(module, f"fp2_{name}", name, beta)
        module.write(f"static const fp2 fp2_one = {element(module, (1, 0))};")
    for name in ("dot3", "sqr_pair", "thrice_plus_twice", "thrice_minus_twice"):
        _add_kernel(module, f"ft_{name}", name, beta, xi)
    kernels = TowerFormulas(Eager(), beta)
    module.add(kernels.multiple("mul_xi", xi), "ft_mul_xi")
    _add_twist_factor(module, kernels, curve)

    _, pair, triple = (record_type(kind.__name__) for kind in kernels.types)
    one = element(module, (1, 0) if quadratic else 1)
    module.write(_TOP, pair=pair, triple=triple, one=one)
    module.write("/* (w^j)^(p^i) = FROBENIUS[i - 1][j] w^j */")
    constants(module, curve, "FROBENIUS[3][6]", curve.frobenius)
    half = (curve.p**curve.g2.degree + 1) // 2
    digits = ", ".join(map(str, half.to_bytes(-(-half.bit_length() // 8))))
    module.write(f"static const uint8_t HALF_Q_PLUS_ONE[] = {{{digits}}};")


def constants(module: CModule, curve: SimpleNamespace, declarator: str, values: Value) -> None:
    """Emit a constant, or an array of them, in the field of the twist."""
    kind = "fp2" if curve.g2.degree == 2 else "fp"
    module.write(f"static const {kind} {declarator} = {element(module, values)};")


def _add_kernel(
    module: CModule, c_name: str, name: str, beta: int | None = None, xi: Sequence[int] = ()
) -> None:
    """Emit a tower formula: with lazy reduction if the prime has spare bits for it, else eager."""
    # Only a kernel that is one piece of assembly can afford the length of an interleaved sum.
    interleaved = module.target.is_assembly and module.field.word == 64
    formula = TowerFormulas(Lazy(interleaved=interleaved), beta, xi).formula(name)
    try:
        Plan(formula, module.field)
    except OutOfBounds:
        formula = TowerFormulas(Eager(), beta, xi).formula(name)
    module.add(formula, c_name)


def _add_twist_factor(module: CModule, kernels: TowerFormulas, curve: SimpleNamespace) -> None:
    """Emit ft_mul_3b, which multiplies by 3b of the twist: with additions, if 3b is small."""
    b = curve.g2.b if curve.g2.degree == 2 else (curve.g2.b,)
    centred = [(3 * c + curve.p // 2) % curve.p - curve.p // 2 for c in b]
    if max(map(abs, centred)) < 1 << 10:
        module.add(kernels.multiple("mul_3b", centred), "ft_mul_3b")
        return
    constants(module, curve, "TWIST_3B", centred)
    module.write(
        "CTP_INLINE void ft_mul_3b(fp2 *out, const fp2 *a) {\n    fp2_mul(out, a, &TWIST_3B);\n}"
    )
