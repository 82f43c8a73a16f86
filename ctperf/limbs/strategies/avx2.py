"""Four elements at once, in the 64-bit lanes of AVX2 registers.

A lane multiplies 32 bits by 32 and adds in 64, which is just what an unsaturated layout on 32-bit
words asks of a machine. So the word programs are those, and hold for each lane. What changes is
the emitter, and the formulas, which must find four multiplications to do at a time.
"""

from ..ir.contract import InLanes
from .unsaturated import Unsaturated


class Avx2(InLanes, Unsaturated):
    """An unsaturated field on 32-bit words, in four lanes."""

    strategy = "vector"

    def __init__(self, prime: int, count: int) -> None:
        super().__init__(prime, count, word=32)
