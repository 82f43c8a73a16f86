"""Products in strips, for a machine with few registers and an instruction for a * b + c + d.

A strip is a few words of one factor. They stay in registers, with as many words of the running
sum, while the other factor streams past. What earlier strips left in a column comes in as the
first carry of its row, so no carry flag is needed, and each word is loaded once for a strip.
"""

from collections.abc import Sequence

from ..ir.builder import Builder, Term, split
from .multiword import multiply_add

WIDTH = 4  # twice this, a factor, a carry and three pointers fill 13 of ARM's 14 registers


def product(b: Builder, x: Sequence[Term], y: Sequence[Term]) -> list[Term]:
    total: list[Term] = [0] * len(x)
    for start in range(0, len(y), WIDTH):
        window: list[Term] = []
        for column, word in enumerate(x, start):
            total[column], *window = multiply_add(
                b, window, word, y[start : start + WIDTH], total[column]
            )
        total += window
    return total


def square(b: Builder, x: Sequence[Term]) -> list[Term]:
    """Each cross product is made once, and doubled as the squares of the words are added."""
    cross: list[Term] = [0] * (2 * len(x))
    for start in range(0, len(x), WIDTH):
        window: list[Term] = []
        for i in range(start + 1, len(x)):
            strip = x[start : min(i, start + WIDTH)]
            cross[start + i], *window = multiply_add(b, window, x[i], strip, cross[start + i])
        cross[start + len(x) : start + len(x) + len(window)] = window

    total: list[Term] = []
    carry: Term = 0
    for word in x:
        for half in b.mulx(word, word):
            low, carry = split(cross[len(total)] * 2 + half + carry, b.word)
            total.append(low)
    b.drop(carry)  # A square has twice the words of its root.
    return total


def divide(b: Builder, x: Sequence[Term], modulus: Sequence[Term], factor: int) -> list[Term]:
    """(x + q * modulus) / R, for the q below R that makes it exact: Montgomery's reduction.

    x has as many words as the modulus and R, and `factor` is -1/modulus in one word.
    """
    total = [*x, *[0] * len(modulus)][: len(modulus)]
    for start in range(0, len(modulus), WIDTH):
        width = min(WIDTH, len(modulus) - start)
        window, quotients = total[:width], []
        for _ in range(width):
            quotients.append(b.mullo(window[0], factor))
            cleared, *window = multiply_add(b, window, quotients[-1], modulus[:width], 0)
            b.drop(cleared)
        for column in range(width, len(modulus)):
            total[column], *window = multiply_add(
                b, window, modulus[column], quotients, total[column]
            )
        total = total[width:] + window
    return total
