"""Reproducible inputs: nothing here depends on the version of Python or of Sage."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import shake_256
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Cases: TypeAlias = Iterator[dict[str, Any]]
Suite: TypeAlias = dict[str, Any]  # a group of cases, or a fact about the file, under each key


class Stream:
    """A reproducible random stream. Draw i is the start of SHAKE256("ctperf/<label>/<i>")."""

    def __init__(self, label: str) -> None:
        self.label, self.draws = label, 0

    def take(self, length: int) -> bytes:
        self.draws += 1
        return shake_256(f"ctperf/{self.label}/{self.draws}".encode()).digest(length)

    def below(self, bound: int) -> int:
        return int.from_bytes(self.take(bound.bit_length() // 8 + 16), "little") % bound

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]


def around(centres: Iterable[int], *, below: int) -> list[int]:
    """Return the centres and their neighbours that lie in [0, below), once each."""
    near = (centre + step for centre in centres for step in (-1, 0, 1))
    return list(dict.fromkeys(n for n in near if 0 <= n < below))


def digit_patterns() -> list[int]:
    """Return 256-bit scalars whose signed windows carry all the way up, or just fail to."""
    aligned = [sum(2**i for i in range(width - 1, 256, width)) for width in (4, 5, 6)]
    return [n for top in aligned for n in (top, top - 1, 2**256 - 1 - top)]
