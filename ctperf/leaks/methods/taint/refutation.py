"""Dropping alarms at which the secret cancels, as in a loop whose counter and end it both offsets.

An alarm is dropped only if no secret at all can show it. Marking parts of the secret finds the few
bits that reach the alarm. Then, for every value of those bits, taint shows that no other bit
reaches it, and trace shows that the instruction does the same.
"""

import re
from collections.abc import Iterator, Mapping

from ...case import Case
from ...execution.recording import CAPACITY
from ...execution.tracer import OutOfTime, Tracer
from ...locate import Site
from ...result import Finding
from .marking import Marker

_MOST_BITS = 16
_MOST_PROBES = 80
_MOST_INSTRUCTIONS = 100_000_000  # for one pass over all the values, or over all the probes
_MOST_ROUNDS = 4096  # in one process


def refuted(case: Case, marker: Marker, alarms: Mapping[Site, Finding], secret: bytes) -> int:
    """Return on how many values all these alarms were refuted, or 0 if any may be true."""
    facts = case.facts
    # With state, what an instruction does could depend on the secrets of earlier calls too.
    if facts.instructions is None or facts.keeps_state:
        return 0
    if not all(_is_traced_whole(case, site) for site in alarms):
        return 0
    cost = facts.instructions + facts.setup_instructions + len(secret)
    affordable = _MOST_INSTRUCTIONS // cost
    refutation = _Refutation(case, marker, alarms, secret, min(affordable, _MOST_PROBES))
    bits = refutation.reaching_bits(min(affordable.bit_length() - 1, _MOST_BITS))
    if not bits:
        return 0
    batch = max(min(CAPACITY // (4 * cost), _MOST_ROUNDS), 1)
    values = list(_every_value(secret, bits))
    batches = [values[start : start + batch] for start in range(0, len(values), batch)]
    try:
        holds = all(map(refutation.traces_agree, batches))
    except OutOfTime:
        return 0
    others = sum(1 << bit for bit in bits) ^ ((1 << (8 * len(secret))) - 1)
    if holds and (others or facts.has_drawn):
        holds = not any(refutation.is_reached(others, some, randomness=True) for some in batches)
    return len(values) if holds else 0


def _is_traced_whole(case: Case, site: Site) -> bool:
    """Whether a trace records all that taint can object to there, which a vector's mask is not."""
    instruction = case.session.locator.instruction(site.addresses[0], case.session.valgrind.maps)
    return instruction is not None and not re.search("mask|gather", instruction.mnemonic)


class _Refutation:
    def __init__(
        self, case: Case, marker: Marker, alarms: Mapping[Site, Finding], secret: bytes, probes: int
    ) -> None:
        self._case, self._marker, self._alarms, self._secret = case, marker, alarms, secret
        self._probes = probes
        self._tracer = Tracer(case.session, marker.plan, marker.budget)

    def reaching_bits(self, most: int) -> list[int] | None:
        """Return the bits that raise an alarm when marked alone, unless there are more than `most`.

        This search only guesses. The two checks that follow it decide.
        """
        size = 8 * len(self._secret)
        if size <= min(most, 8):
            return list(range(size))
        found, ranges = list[int](), [range(size)]
        while ranges:
            bits = ranges.pop()
            self._probes -= 1
            if self._probes < 0 or len(found) > most:
                return None
            if self.is_reached((1 << bits.stop) - (1 << bits.start), [self._secret]):
                half = len(bits) // 2
                ranges += [bits[half:], bits[:half]] if half else []
                found += [] if half else bits
        return found if len(found) <= most else None

    def is_reached(self, mask: int, secrets: list[bytes], *, randomness: bool = False) -> bool:
        """Whether marking these bits raises any of the alarms, or leaves that open."""
        marks = self._marker.marks._replace(
            bits=mask.to_bytes(len(self._secret), "little"),
            randomness=randomness and self._marker.marks.randomness,
        )
        report = self._marker.run(self._case.run(*secrets), marks)
        return report.outcome.status != "done" or not self._alarms.keys().isdisjoint(report.sites)

    def traces_agree(self, secrets: list[bytes]) -> bool:
        """Whether each secret runs every alarmed instruction just as the first secret does."""
        case, tracer = self._case, self._tracer
        reference = tracer.record(case.run(*[self._secret] * len(secrets)), 0)
        varied = tracer.record(case.run(*secrets), 1)
        addresses = self._marker.native_addresses(list(self._alarms))
        if 0 in addresses or tracer.never_run(reference, addresses):
            return False
        if not (reference.returned and varied.returned):
            return False
        # After any other branch has gone two ways, part of each path is not compared.
        sites = tracer.differences(reference, varied)
        return not tracer.gap and all(
            site.kind != "branch" and site.addresses[0] not in addresses for site in sites
        )


def _every_value(secret: bytes, bits: list[int]) -> Iterator[bytes]:
    value = int.from_bytes(secret, "little")
    for step in range(1, (1 << len(bits)) + 1):  # a Gray code
        yield value.to_bytes(len(secret), "little")
        value ^= 1 << bits[min((step & -step).bit_length(), len(bits)) - 1]
