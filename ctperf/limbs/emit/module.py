"""All the code of one field, as a C header of static functions."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from string import Template
from typing import Any

from ..formulas import basic
from ..formulas.formula import Formula, Port
from ..formulas.plan import Plan
from ..ir.program import Program, to_limbs
from ..strategies.field import Field
from ..strategies.snapshot import Snapshot, snapshot
from . import arm, c, calls, x86
from .orders import Orders
from .signature import comment, contract, literal, prototype, record_type, word_type

_OPERATIONS = {
    "from_words": "out = words, reduced.",
    "to_words": "out = the least residue of a.",
    "mul": "out = a * b.",
    "sqr": "out = a^2.",
    "reduce": "out = a, made tight.",
    "select": "out = b if bit is 1, and a if it is 0.",
}
_INLINE_STEPS = 48

_LOAD = """\
/* out = the little-endian integer, reduced. */
CTP_OUT_OF_LINE void ${fe}_load($fe *out, const uint8_t *in) {
    $read
    ${fe}_from_words(out, words);
}"""
_STORE = """\
/* out = the least residue of a, little-endian. */
CTP_OUT_OF_LINE void ${fe}_store(uint8_t *out, const $fe *a) {
    $write
}"""
_WRITE_WORDS = """\
$word words[${FE}_WORDS];
    ${fe}_to_words(words, a);
    for (int i = 0; i < ${FE}_BYTES; i++) {
        out[i] = (uint8_t)(words[i >> $shift] >> 8 * (i & $mask));
    }"""


class Module:
    """With `assembly`, each operation and each straight-line formula is one function for `arch`.
    Without it, operations are portable C and formulas call them. The compiler inlines the short
    ones, unless the module is `compact`. x86-64 follows the `orders` that a search has found.

    `programs` lists, by C name, every word program emitted, and `parts` every operation that
    they are made of, once for each set of bounds under which it is used. `plans` has
    the formulas, and `shared` the parts that are served by a function emitted for another.
    """

    def __init__(
        self,
        field: Field | Snapshot,
        prefix: str = "fe",
        *,
        assembly: bool = False,
        arch: str = "x86_64",
        compact: bool = False,
        orders: Orders | None = None,
    ) -> None:
        self.field = field = snapshot(field)
        self.prefix = prefix
        self.assembly = assembly
        self.arch = arch
        self.compact = compact
        self.orders = orders
        self.programs: dict[str, Program] = {}
        self.parts: list[Program] = []
        self.plans: dict[str, Plan] = {}
        self.shared: list[tuple[str, Program]] = []
        self._formulas: dict[Formula[..., Any], str] = {}
        self._names: dict[int, str] = {}  # of the parts, by identity
        self._records: set[type] = set()
        self._chunks = [self._types()]
        for operation, summary in _OPERATIONS.items():
            self._operation(field.program(operation), summary)
        for formula in (basic.add, basic.sub, basic.neg):
            self.add(formula, f"{prefix}_{formula.name}")
        self._chunks.extend(self._byte_conversions())

    def add(self, formula: Formula[..., Any], name: str = "", *, inline: bool = True) -> str:
        """Emit a formula, after whatever it calls. Returns its C name.

        Without `inline`, even assembly calls each operation, which is slower and much smaller.
        """
        if formula not in self._formulas:
            name = self._formulas[formula] = name or formula.name
            self._declare_records(*formula.parameters, formula.result)
            plan = self.plans[name] = Plan(formula, self.field)
            if inline and self._inlines(plan):
                self._use(a.routine for a in plan.actions if isinstance(a.routine, Program))
                self._emit(plan.inline(), name, comment(formula.summary))
            else:
                body = calls.function(plan, name, self.prefix, self._name_of, self._limbs)
                storage = self.storage(name, small=len(plan.actions) <= 2)
                self._chunks.append(f"{comment(formula.summary)}\n{storage}{body}")
        return self._formulas[formula]

    def define(self, name: str, value: int) -> None:
        self._chunks.append(f"#define {name} {value}")

    def constant(self, name: str, value: int) -> None:
        self._chunks.append(f"static const {self.prefix} {name} = {self._limbs(value)};")

    def constants(self, name: str, values: Iterable[int]) -> None:
        lines = (f"    {self._limbs(value)}," for value in values)
        self._chunks.append("\n".join([f"static const {self.prefix} {name}[] = {{", *lines, "};"]))

    def write(self, template: str, **names: str) -> None:
        """Append C, in which $fe and $FE stand for the prefix, and $word for a limb's type."""
        self._chunks.append(self.fill(template, **names))

    def fill(self, template: str, **names: str) -> str:
        word = word_type(self.field.word)
        return Template(template).substitute(
            names, fe=self.prefix, FE=self.prefix.upper(), word=word
        )

    def storage(self, name: str, *, small: bool = False) -> str:
        """What stands before the definition of this function."""
        return "CTP_INLINE " if small else "CTP_OUT_OF_LINE "

    def table(self, name: str, record: type, rows: Iterable[Iterable[int]]) -> None:
        """An array of structs of elements, aligned for vector loads."""
        lines = ["    {" + ", ".join(map(self._limbs, row)) + "}," for row in rows]
        declaration = f"static const _Alignas(32) {record_type(record.__name__)} {name}"
        self._chunks.append("\n".join([f"{declaration}[{len(lines)}] = {{", *lines, "};"]))

    def source(self) -> str:
        return "\n\n".join(self._chunks) + "\n"

    def _inlines(self, plan: Plan) -> bool:
        # One element fills most of ARMv7's registers, so there calls cost little and save space.
        worthwhile = self.arch != "armv7" or len(plan.actions) <= 2
        return self.assembly and worthwhile and plan.is_straight_line

    def _limbs(self, value: int) -> str:
        return calls.initialiser(self.field.encode(value), self.field.word)

    def _name_of(self, routine: Program | Formula[..., Any]) -> str:
        if isinstance(routine, Program):
            return self._operation(routine, f"{routine.name}, first emitted for these bounds.")
        return self.add(routine, f"{self.prefix}_{routine.name}")

    def _use(self, programs: Iterable[Program]) -> None:
        for program in programs:
            if not any(program is part for part in self.parts):
                self.parts.append(program)

    def _operation(self, program: Program, summary: str) -> str:
        """Operations that differ only in their bounds share one function, if their code agrees."""
        if id(program) in self._names:
            return self._names[id(program)]
        self._use([program])
        variants = [name for name, p in self.programs.items() if p.name == program.name]
        name = next((each for each in variants if self._same_code(program, each)), "")
        if name:
            self.shared.append((name, program))
        else:
            name = f"{self.prefix}_{program.name}{len(variants) + 1 if variants else ''}"
            self._emit(program, name, comment(summary, *contract(program)))
        self._names[id(program)] = name
        return name

    def _same_code(self, program: Program, name: str) -> bool:
        """Equal steps are not enough: the C emitter also looks at which words are bits."""
        other = self.programs[name]
        return (
            _interface(program) == _interface(other)
            and program.live_steps() == other.live_steps()
            and (self.assembly or c.masked_steps(program) == c.masked_steps(other))
        )

    def _emit(self, program: Program, name: str, heading: str) -> None:
        self.programs[name] = program
        if self.assembly:
            declaration = prototype(program, name, self.prefix)
            if self.arch in arm.TARGETS:
                lines = arm.function(program, name, self.arch)
            else:
                lines = x86.function(program, name, self.orders)
            body = x86.embed(declaration, lines)
        else:
            body = self._portable(program, name)
        self._chunks.append(f"{heading}\n{body}")

    def _portable(self, program: Program, name: str) -> str:
        small = not self.compact and len(program.live_steps()) <= _INLINE_STEPS
        return self.storage(name, small=small) + c.function(program, name, self.prefix)

    def _declare_records(self, *ports: Port) -> None:
        for port in ports:
            if port.record and port.record not in self._records:
                self._records.add(port.record)
                self._declare_records(*port.members)
                members = (
                    f"    {kind} {', '.join(member.name for member in alike)};\n"
                    for kind, alike in groupby(port.members, self._type_of)
                )
                self._chunks.append(
                    f"{comment(port.record.__doc__)}\ntypedef struct {{\n"
                    f"{''.join(members)}}} {self._type_of(port)};"
                )

    def _type_of(self, port: Port) -> str:
        return record_type(port.record.__name__) if port.record else self.prefix

    def _types(self) -> str:
        return f"{self._element()}\n\n{self._modulus()}"

    def _element(self) -> str:
        field = self.field
        power = field.scale.bit_length() - 1
        factor = f"2^{power}" if field.scale == 1 << power else hex(field.scale)
        scaled = f", times {factor}" if field.scale != 1 else ""
        heading = comment(
            f"Integers modulo {field.prime:#x}: {field.strategy}, {field.label}.",
            f"The limbs start at bits {', '.join(map(str, field.offsets))}, "
            f"and hold the value{scaled}.",
            "Every element and bit is secret, and outputs may overlap inputs.",
        )
        return heading + self.fill(
            f"\ntypedef struct {{\n    $word v[{len(field.offsets)}];\n}} $fe;\n\n"
            f"#define ${{FE}}_BITS {field.bits}\n"
            f"#define ${{FE}}_BYTES {field.bytes}"
        )

    def _modulus(self) -> str:
        field = self.field
        words = ", ".join(map(literal, to_limbs(field.prime, field.word_offsets)))
        return self.fill(
            f"#define ${{FE}}_WORD_BITS {field.word}\n"
            f"#define ${{FE}}_WORDS {len(field.word_offsets)}\n\n"
            f"static const $word ${{FE}}_MODULUS[] = {{{words}}};"
        )

    def _byte_conversions(self) -> Iterator[str]:
        yield self.fill(_LOAD, read=self._read_words())
        yield self.fill(_STORE, write=self._write_words())

    def _read_words(self) -> str:
        """Statements that make `words` of the bytes `in`."""
        word, size, count = word_type(self.field.word), self.field.word // 8, self.field.bytes
        spans = (range(start, min(start + size, count)) for start in range(0, count, size))
        loads = ([f"({word})in[{at}] << {8 * (at % size)}" for at in span] for span in spans)
        rows = (
            " |\n            ".join(" | ".join(load[i : i + 3]) for i in range(0, len(load), 3))
            for load in loads
        )
        return "".join(
            [f"const {word} words[] = {{\n", *(f"        {r},\n" for r in rows), "    };"]
        )

    def _write_words(self) -> str:
        """Statements that make the bytes `out` of the element `a`."""
        size = self.field.word // 8
        return self.fill(_WRITE_WORDS, shift=str(size.bit_length() - 1), mask=str(size - 1))


def _interface(program: Program) -> object:
    return [(p.name, p.kind, p.record, p.words) for p in (program.result, *program.parameters)]
