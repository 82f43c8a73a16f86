"""Headers for the checking build, which assert the limb bounds at each call into generated code.

Each includes the ordinary header of the same name, and then hides every function behind a wrapper:

    CTP_OUT_OF_LINE void checked_fe_sqr(fe *out, const fe *a) {
        ctp_assert_bounds("fe_sqr(a)", a, 0, 1, &fe_bounds2);
        fe_sqr(out, a);
    }
    #define fe_sqr checked_fe_sqr

So the hand-written C that follows calls the wrappers, and assembly is checked as C is. Calls within
the generated code stay direct: the prover covers those.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..limbs.emit.c import CModule
from ..limbs.ir.program import Bounds, Kind, to_limbs

# The result type, name and parameters of a function, or of the prototype of one in assembly.
_FUNCTION = re.compile(r"^(?:\S.* )?(\w+) (\w+)\(([^()]*)\)(?: \{|;)$", re.MULTILINE)


def checked_header(name: str, module: CModule) -> str:
    """The text of checked/`name`, for the module whose source is in `name`."""
    tables: dict[str, str] = {}  # the C name of each ctp_bounds, by its initialiser
    wrappers = []
    for result, function, parameters in _FUNCTION.findall(module.source()):
        # Only generated code can name the record `guess`, which is a macro there.
        if "guess" in parameters or not (checks := _checks(module, function, parameters, tables)):
            continue
        arguments = ", ".join(re.findall(r"(\w+)(?:,|$)", parameters))
        call = f"{'return ' * (result != 'void')}{function}({arguments});"
        body = "".join(f"    {line}\n" for line in (*checks, call))
        wrappers.append(
            f"\nCTP_OUT_OF_LINE {result} checked_{function}({parameters}) {{\n{body}}}\n"
            f"#define {function} checked_{function}\n"
        )
    declarations = (
        f"static const ctp_bounds {table} = {text};\n" for text, table in tables.items()
    )
    includes = f'#include "../{name}"\n#include "common/checks.h"\n\n'
    return "".join([includes, *declarations, *wrappers])


def _checks(module: CModule, function: str, parameters: str, tables: dict[str, str]) -> list[str]:
    """The statements that assert what a function requires of its arguments."""
    field = module.field

    def check(name: str, kind: Kind, span: str, offsets: Sequence[int], bounds: Bounds) -> str:
        if kind is Kind.BIT:
            return f"CTP_ASSERT({name} <= 1);"
        limb_bytes = 8 if field.lanes > 1 and kind is not Kind.WORDS else field.word // 8
        text = f"{{{limb_bytes}, {field.lanes}, {len(offsets)}, {_limbs(offsets, bounds)}}}"
        table = tables.setdefault(text, f"{module.prefix}_bounds{len(tables)}")
        return f'ctp_assert_bounds("{function}({name})", {name}, {span}, &{table});'

    if function in module.programs:
        return [
            check(each.name, each.kind, f"{i}, {i + 1}", operand.offsets, operand.bounds)
            for each in module.programs[function].parameters
            for i, operand in enumerate(each.operands)
        ]
    if function in module.plans:
        return [
            check(port.name, port.kind, f"{i}, {i + 1}", field.offsets, bounds)
            for port in module.plans[function].formula.parameters
            for i, bounds in enumerate(
                field.loose if x else field.tight for x in port.loose.values()
            )
        ]
    if field.lanes > 1:  # The rest only move lanes.
        return []
    # The rest come from templates, as the square root does, and take tight elements.
    return [
        check(name, Kind.RECORD, f"0, {degree or 1}", field.offsets, field.tight)
        for degree, name in re.findall(rf"const {module.prefix}(\d?) \*(\w+)", parameters)
    ]


def _limbs(offsets: Sequence[int], bounds: Bounds) -> str:
    """An array of struct ctp_limb_bounds. The library's limbs are all unsigned."""
    shifts = (high - low for low, high in pairwise([0, *offsets]))
    rows = zip(shifts, bounds.limbs, to_limbs(bounds.value.high, offsets), strict=True)
    listed = (
        f"{{{shift}, {limb.low:#x}, {limb.high:#x}, {digit:#x}}}" for shift, limb, digit in rows
    )
    return f"(const struct ctp_limb_bounds[]){{{', '.join(listed)}}}"
