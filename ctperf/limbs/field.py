"""A prime field in one limb layout. A strategy fills in the arithmetic; this makes the programs.

Elements have two standing bounds. *Tight* is what multiplications return and what rests in memory.
*Loose* is what they accept. Additions and subtractions are lazy: each is generated for the bounds
of its actual operands, and reports the bounds of its result.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from inspect import signature
from typing import Any, TypeVar, cast

from .._checks import choice, instance, instances, integer, integers, items, wrong_type
from ..errors import InvalidInput
from . import multiword
from .builder import Builder, OutOfBounds, Term, check_terms, range_of, source_of, split
from .interval import Interval
from .primes import odd_prime
from .program import Bounds, Kind, Operand, Parameter, Program, needed_steps, rising, to_limbs
from .words import machine_word

BIT = Bounds.below(2, [0])
LARGEST_FACTOR = 2**20 - 1  # of a small multiple
MOST_LIMBS = 64
LAZY_OPERATIONS = ("dot", "square", "linear", "divide")  # see formulas/lazy.py
_OPERATORS = (
    "In a strategy, an element's words are x.limbs. A word has + - * << >> and % 2**k, and cannot"
    " be compared; the builder has select, addc, subb and mulx."
)


@dataclass(frozen=True)
class Element:
    """Limbs under construction. The bounds are a claim where they say more than the limbs do."""

    limbs: Sequence[Term]
    bounds: Bounds

    def __post_init__(self) -> None:
        check_terms("limbs", self.limbs)
        instance("bounds", self.bounds, Bounds)


Result = Element | Sequence[Term]  # of an operation
_Method = TypeVar("_Method", bound=Callable[..., Result])


def checked(operation: _Method) -> _Method:
    """Check the arguments of a built-in operation, which a user's strategy may call."""
    parameters = signature(operation)

    @wraps(operation)
    def call(*arguments: Any, **keywords: Any) -> Result:
        given = parameters.bind(*arguments, **keywords).arguments
        field = given["self"]
        instance("b", given["b"], Builder)
        for name in ("x", "y"):
            if name in given:
                _check_element(name, given[name], field)
        if "words" in given:
            check_terms("words", given["words"], len(field.word_offsets))
        if "factor" in given:
            given["factor"] = _factor(given["factor"])
        return operation(**given)

    return cast(_Method, call)


class Field(ABC):
    """A subclass raises OutOfBounds, with the reason, for a layout that cannot work."""

    strategy: str  # by default, the name of the class
    variant = ""  # what tells apart two fields of one strategy and layout
    tight: Bounds
    loose: Bounds
    scale = 1  # an element x is held as x * scale

    def __init_subclass__(cls) -> None:
        cls.strategy = vars(cls).get("strategy", cls.__name__.lower())

    def __init__(self, prime: int, word: int, offsets: Sequence[int]) -> None:
        self.prime, self.word = prime_and_word(prime, word)
        self.offsets = rising(offsets)
        if len(self.offsets) > MOST_LIMBS:
            raise InvalidInput(f"a layout has at most {MOST_LIMBS} limbs, not {len(self.offsets)}")
        self.bits = self.prime.bit_length()
        self.bytes = -(-self.bits // 8)
        self.word_offsets = tuple(range(0, self.bits, self.word))
        self._programs: dict[tuple[object, ...], Program] = {}

    # What a strategy writes. Bare limbs must be tight, except those that add and sub return.

    @classmethod
    def choices(cls, prime: int, word: int) -> dict[str, dict[str, Any]]:
        """The layouts to try, by label: the constructor's arguments besides these two."""
        return {"any": {}}

    @abstractmethod
    def add(self, b: Builder, x: Element, y: Element) -> Result:
        """x + y, as lazily as the operands' bounds allow."""

    @abstractmethod
    def sub(self, b: Builder, x: Element, y: Element) -> Result:
        """x - y, as lazily as the operands' bounds allow."""

    @abstractmethod
    def reduce(self, b: Builder, x: Element) -> Sequence[Term]:
        """x, which is loose or the result of `add` or `sub`."""

    @abstractmethod
    def mul(self, b: Builder, x: Element, y: Element) -> Result:
        """x * y, both loose."""

    @checked
    def sqr(self, b: Builder, x: Element) -> Result:
        return self.mul(b, x, x)

    @checked
    def mul_small(self, b: Builder, x: Element, factor: int) -> Result:
        """x * factor, for a loose x and a factor that fits a word."""
        return self.mul(b, x, self.element(self.encode(factor)))

    @checked
    def half(self, b: Builder, x: Element) -> Result:
        """x / 2, for a tight x."""
        return self.mul(b, x, self.element(self.encode((self.prime + 1) // 2)))

    @checked
    def from_words(self, b: Builder, words: Sequence[Term]) -> Sequence[Term]:
        """The residue of any integer of `self.bytes` bytes."""
        x = self.element(multiword.regroup(words, self.word_offsets, self.offsets))
        return x.limbs if x.bounds in self.tight else self.reduce(b, x)

    @checked
    def to_words(self, b: Builder, x: Element) -> Sequence[Term]:
        """The least residue of a tight x, in saturated words."""
        digits = list(x.limbs)
        for i in range(len(digits) - 1):
            digits[i], carry = split(digits[i], self.offsets[i + 1] - self.offsets[i])
            digits[i + 1] += carry
        limit = x.bounds.value.high
        words = multiword.regroup(digits, self.offsets, range(0, limit.bit_length(), self.word))
        return multiword.canonical(b, words, limit, self.prime)

    # What the rest of the lab calls.

    @property
    def layout(self) -> str:
        """Limbs by bits, such as 5x51."""
        count = len(self.offsets)
        width = self.offsets[-1] / (count - 1) if count > 1 else self.word
        return f"{count}x{width:.4g}"

    @property
    def label(self) -> str:
        return f"{self.layout}, {self.variant}" if self.variant else self.layout

    def __repr__(self) -> str:
        return f"<{self.strategy} {self.label} on {self.word}-bit words>"

    def check(self) -> None:
        """Build the programs that formulas need, so that a layout fails now or never."""
        for name in ("offsets", "tight", "loose"):
            if not isinstance(getattr(self, name, None), tuple if name == "offsets" else Bounds):
                how = "call super().__init__" if name == "offsets" else f"set self.{name} to Bounds"
                raise InvalidInput(f"the __init__ of {type(self).__name__} must {how}")
        if self.tight not in self.loose:
            raise InvalidInput(
                f"the tight bounds of {self.strategy} must lie within its loose ones"
            )
        canonical = Bounds.below(self.prime, self.offsets)
        if canonical not in self.tight:
            raise InvalidInput(f"the tight bounds of {self.strategy} must hold every residue")
        for operation in (name for name in self._operations if name != "half"):
            self.program(operation, factor=LARGEST_FACTOR if operation == "mul_small" else 0)
        for operation in ("add_lazy", "sub_lazy"):
            self.program("reduce", self.program(operation).outputs[0].bounds)

    def encode(self, value: int) -> tuple[int, ...]:
        """The tight limbs of a public integer."""
        return self.digits(integer("value", value) * self.scale % self.prime)

    def digits(self, value: int) -> tuple[int, ...]:
        """An integer cut at the offsets, neither reduced nor scaled."""
        return to_limbs(integer("value", value), self.offsets)

    def limbs_up_to(self, highs: int | Iterable[int]) -> Bounds:
        """The bounds given by the largest value of every limb, or of each."""
        if isinstance(highs, Iterable):
            each = integers("highs", items("highs", highs, len(self.offsets)), 0)
        else:
            each = (integer("highs", highs, 0),) * len(self.offsets)
        return Bounds.of_limbs((Interval(0, high) for high in each), self.offsets)

    def element(self, limbs: Sequence[Term]) -> Element:
        check_terms("limbs", limbs, len(self.offsets))
        return Element(limbs, Bounds.of_limbs(map(range_of, limbs), self.offsets))

    def operand(self, name: str, x: Element) -> Operand:
        instance("name", name, str)
        _check_element("x", x, self)
        return Operand(name, tuple(map(source_of, x.limbs)), self.offsets, x.bounds, self.scale)

    def program(self, operation: str, *bounds: Bounds, factor: int = 0) -> Program:
        """The word program of one operation, for operands with these bounds or the usual ones.

        Raises:
            OutOfBounds: the operands are too large for it; reducing them will help.
        """
        choice("operation", operation, self._operations)
        factor = _factor(factor)
        key = (operation, instances("bounds", bounds, Bounds), factor)
        if key not in self._programs:
            usual, body, specification = self._operations[operation]
            count = len(self.offsets)
            if bounds and [len(each.limbs) for each in bounds] != [count] * len(usual):
                raise InvalidInput(f"{operation} takes {len(usual)} bounds of {count} limbs each")
            self._programs[key] = self._build(
                operation, bounds or usual, body, specification, factor
            )
        return self._programs[key]

    def lazy_program(
        self, operation: str, bounds: tuple[Bounds, ...], factors: tuple[int, ...] = ()
    ) -> Program:
        """One of LAZY_OPERATIONS, for operands with these bounds."""
        raise OutOfBounds(f"{self.strategy} cannot put off a reduction")

    @cached_property
    def _operations(self) -> dict[str, tuple[list[Bounds], Callable[..., Any], Callable[..., Any]]]:
        tight, loose, half = self.tight, self.loose, (self.prime + 1) // 2
        return {
            "add_lazy": ([tight, tight], self.add, lambda x, y: x + y),
            "sub_lazy": ([tight, tight], self.sub, lambda x, y: x - y),
            "select": ([tight, tight], self._select, lambda x, y, bit: x + bit * (y - x)),
            "reduce": ([loose], self.reduce, lambda x: x),
            "mul": ([loose, loose], self.mul, lambda x, y: x * y),
            "sqr": ([loose], self.sqr, lambda x: x * x),
            "mul_small": ([loose], self.mul_small, lambda x, factor: x * factor),
            "half": ([tight], self.half, lambda x: x * half),
            "from_words": ([], self.from_words, lambda x: x),
            "to_words": ([tight], self.to_words, lambda x: x),
        }

    def _select(self, b: Builder, x: Element, y: Element, bit: Term) -> Element:
        limbs = [b.select(bit, *pair) for pair in zip(x.limbs, y.limbs, strict=True)]
        return Element(limbs, x.bounds | y.bounds)

    def _build(
        self,
        operation: str,
        bounds: Sequence[Bounds],
        body: Callable[..., Result],
        specification: Callable[..., Any],
        factor: int,
    ) -> Program:
        b = Builder(self.word)
        parameters = []
        arguments: list[Any] = []
        for name, allowed in zip("ab", bounds, strict=False):
            arguments.append(Element([b.input(limb) for limb in allowed.limbs], allowed))
            parameters.append(Parameter(name, Kind.ELEMENT, (self.operand(name, arguments[-1]),)))
        if operation == "select":
            arguments.append(b.input(Interval(0, 1), bits=1))
            parameters.append(bit_parameter("bit", arguments[-1]))
        if operation == "from_words":
            allowed = Bounds.below(1 << 8 * self.bytes, self.word_offsets)
            arguments.append([b.input(word) for word in allowed.limbs])
            parameters.append(self._words_parameter("words", arguments[-1], allowed))
        constants = [factor] if operation == "mul_small" else []

        try:
            made = body(b, *arguments, *constants)
        except TypeError as error:
            error.add_note(_OPERATORS)
            raise
        result = self._result(b, operation, made)
        return Program(
            f"mul{factor}" if constants else operation,
            self.prime,
            self.word,
            tuple(parameters),
            result,
            tuple(needed_steps(b.steps, result)),
            lambda *values: [specification(*values, *constants)],
        )

    def _result(self, b: Builder, operation: str, made: Result) -> Parameter:
        method = f"{type(self).__name__}.{operation.removesuffix('_lazy')}"
        canonical = operation == "to_words"
        count = len(self.word_offsets if canonical else self.offsets)
        limbs = made.limbs if isinstance(made, Element) else made
        if not isinstance(limbs, Sequence) or not all(isinstance(k, Term) for k in limbs):
            raise TypeError(f"{method} must return a list of limbs, each a word or an int")
        if len(limbs) != count:
            raise InvalidInput(f"{method} must return {count} limbs, not {len(limbs)}")
        for i, limb in enumerate(limbs):
            if range_of(limb) not in Interval.unsigned(self.word):
                fault = "be negative" if range_of(limb).low < 0 else "overflow a word"
                raise OutOfBounds(f"limb {i} of the result of {method} may {fault}")
        if canonical:
            return self._words_parameter("out", limbs, Bounds.below(self.prime, self.word_offsets))
        if not isinstance(made, Element):
            made = (
                self.element(limbs) if operation.endswith("_lazy") else Element(limbs, self.tight)
            )
        return Parameter("out", Kind.ELEMENT, (self.operand("out", made),))

    def _words_parameter(self, name: str, words: Sequence[Term], allowed: Bounds) -> Parameter:
        operand = Operand(name, tuple(map(source_of, words)), self.word_offsets, allowed)
        return Parameter(name, Kind.WORDS, (operand,))


def bit_parameter(name: str, bit: Term) -> Parameter:
    return Parameter(name, Kind.BIT, (Operand(name, (source_of(bit),), (0,), BIT),))


def name_of(field: Field) -> str:
    return f"{field.strategy} {field.label}"


def lanes_of(field: Field) -> int:
    """How many elements each operation works on at once."""
    return int(getattr(field, "lanes", 1))


def prime_and_word(prime: int, word: int) -> tuple[int, int]:
    """Both as true ints. A word may be tiny, so that a test can try every input."""
    return odd_prime(prime), integer("word", word, 2, 64)


def compilable(name: str, field: object) -> Field:
    """A field that there can be C for."""
    if not isinstance(field, Field):
        raise wrong_type(name, "Field", field)
    machine_word(field.word)
    return field


def _check_element(name: str, x: object, field: Field) -> None:
    if not isinstance(x, Element):
        raise TypeError(f"{name} must be Element, not {type(x).__name__}: use self.element(limbs)")
    if not len(x.limbs) == len(x.bounds.limbs) == len(field.offsets):
        raise InvalidInput(f"{name} must have {len(field.offsets)} limbs, and bounds for each")


def _factor(factor: int) -> int:
    return integer("factor", factor, 0, 2**64 - 1)
