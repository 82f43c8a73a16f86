"""Ordering steps for a machine with one carry flag.

A program may interleave two carry chains, as ADCX and ADOX allow. Here the chains on which one
depends come before its first link, and a product waits until something needs it. Any order of
dependence is correct; where chains cannot be parted, a carry just passes through a register.
"""

from collections.abc import Iterator, Sequence

from ...ir.words import Op, Source, Step

_LINKS = (Op.ADDC, Op.SUBB)


def schedule(steps: Sequence[Step], *, early: bool) -> list[Step]:
    """Reorder steps so that carry chains do not interleave.

    With `early`, everything that a chain reads is computed before it starts, which hides latency.
    """
    return _Scheduler(steps, early).run()


class _Scheduler:
    def __init__(self, steps: Sequence[Step], early: bool) -> None:
        self.steps, self.early = steps, early
        self.waiting: dict[Source, int] = {w: i for i, s in enumerate(steps) for w in s.results}
        self.continues = {s.sources[2]: i for i, s in enumerate(steps) if s.op in _LINKS}
        self.opened: set[int] = set()  # the links of the chains begun so far
        self.order: list[Step] = []

    def run(self) -> list[Step]:
        read = {source for step in self.steps for source in step.sources}
        for position, step in enumerate(self.steps):
            can_wait = self.early and step.op in (Op.MULX, Op.MULLO, Op.MUL)
            if not can_wait or read.isdisjoint(step.results):
                self._place(position)
        return self.order

    def _place(self, position: int) -> None:
        if self.steps[position].op not in _LINKS or position in self.opened:
            self._append(position)
            return
        chain = list(self._chain_from(position))
        self.opened.update(chain)
        needed = self._needed(chain)
        for other in needed:
            if self.steps[other].op in _LINKS and other not in chain:
                self._place(other)
        for other in needed if self.early else ():
            if other not in chain:
                self._append(other)
        for link in chain:
            self._append(link)

    def _chain_from(self, position: int | None) -> Iterator[int]:
        while position is not None and position not in self.opened:
            yield position
            position = self.continues.get(self.steps[position].results[1])

    def _append(self, position: int) -> None:
        for other in self._needed([position]):
            self.order.append(self.steps[other])
            for word in self.steps[other].results:
                del self.waiting[word]

    def _needed(self, positions: Sequence[int]) -> list[int]:
        """Return those of these steps and their dependencies that are not yet scheduled."""
        found: set[int] = set()
        pending: list[Source] = [self.steps[position].results[0] for position in positions]
        while pending:
            position = self.waiting.get(pending.pop())
            if position is not None and position not in found:
                found.add(position)
                pending += self.steps[position].sources
        return sorted(found)
