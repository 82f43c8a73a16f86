"""Four elements at once, on the multiply-add instructions of AVX-512 IFMA.

They take factors of 52 bits, and add the low or the high 52 bits of their product to a lane of 64.
So sums have spare bits and factors have none. A product is left as uncarried columns, which can be
added and shuffled, and is carried only when it becomes a factor again.
"""

from collections import defaultdict
from collections.abc import Iterable

from ..ir.builder import Builder, OutOfBounds, Term, range_of, split
from ..ir.contract import InLanes
from .field import Element
from .unsaturated import Unsaturated

FACTOR_BITS = 52


class Ifma(InLanes, Unsaturated):
    strategy = "ifma"

    def __init__(self, prime: int, count: int) -> None:
        super().__init__(prime, count, uniform=True)
        self.loose = self.limbs_up_to(2**FACTOR_BITS - 1)

    def mul(self, b: Builder, x: Element, y: Element) -> Element:
        pairs = (pair for k in range(self.count) for pair in self.pairs(k, squaring=x is y))
        return self._sum((x.limbs[i], y.limbs[j], i + j, int(x is y and i != j)) for i, j in pairs)

    def mul_small(self, b: Builder, x: Element, factor: int) -> Element:
        return self._sum((limb, factor, i, 0) for i, limb in enumerate(x.limbs))

    def _sum(self, products: Iterable[tuple[Term, Term, int, int]]) -> Element:
        """The sum of left * right << shift at each column. Halves of one weight share a sum."""
        sums: defaultdict[tuple[int, int], Term] = defaultdict(int)
        for left, right, column, shift in products:
            if max(range_of(left).high, range_of(right).high) >> FACTOR_BITS:
                raise OutOfBounds(f"a factor has more than {FACTOR_BITS} bits")
            low, high = split(left * right, FACTOR_BITS)
            sums[column, shift] += low
            sums[column + 1, shift + FACTOR_BITS - self.widths[0]] += high
        columns: list[Term] = [0] * (2 * self.count)
        for (column, shift), total in sums.items():
            columns[column] += total << shift
        halves = zip(columns[: self.count], columns[self.count :], strict=True)
        return self.element([low + high * self.wrap for low, high in halves])
