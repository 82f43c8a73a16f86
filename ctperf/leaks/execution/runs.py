"""What one process is to do, how long it may take, and how it ended."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple, TypeAlias

POLL_SECONDS = 0.25

# The calls that are observed.
Part: TypeAlias = Literal["call", "setup", "both"]


@dataclass(frozen=True)
class Run:
    """A fresh process carries out the whole plan once for each secret, in order."""

    secrets: tuple[bytes, ...] = field(repr=False)
    seed: int = field(default=0, repr=False)  # of what stands in for the system's randomness
    calls: int = 1  # how often the objects of one set-up are used
    observed: Part = "call"
    has_all_features: bool = True  # or else an emulated CPU admits to few

    @property
    def is_single(self) -> bool:
        return len(self.secrets) == self.calls == 1


def seed_of(secrets: tuple[bytes, ...]) -> int:
    """Return a seed that differs with the secrets, so that the randomness does too."""
    return int.from_bytes(sha256(b"".join(secrets)).digest()[:8])


class Outcome(NamedTuple):
    """How a run ended. `why` completes a sentence about the target, if it did not return."""

    status: Literal["done", "cut", "crashed", "late"]
    why: str = ""
    returned: int = 0  # by the last audited call
    has_drawn: bool = False  # secret randomness


LATE = Outcome("late", "it did not return in time")


class Budget:
    """Some seconds, starting now. While a run lasts, `tick` is called now and then."""

    def __init__(self, seconds: float, tick: Callable[[], None] = lambda: None) -> None:
        self.seconds, self.tick = seconds, tick
        self._started = time.monotonic()

    @property
    def spent(self) -> float:
        return time.monotonic() - self._started

    @property
    def is_over(self) -> bool:
        return self.spent >= self.seconds
