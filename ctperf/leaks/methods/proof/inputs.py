"""The bytes that the proof varies: the secret, and the public buffers that were given no value."""

from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from ...case import Case
from ...targets.native import NativeTarget
from ...targets.plan import CallPlan

# Which public buffers the proof takes for unknown: all, those that were given no value, or none.
Varied: TypeAlias = Literal["all", "free", "none"]

_MOST_SHOWN = 32  # bytes


class Input(NamedTuple):
    secret: bytes
    public: bytes  # the free buffers, joined in order

    def __repr__(self) -> str:
        return f"<input of {len(self.secret)} secret and {len(self.public)} public bytes>"


class Byte(NamedTuple):
    part: Literal["secret", "public"]
    position: int


class Inputs:
    def __init__(self, case: Case) -> None:
        self._plan = case.plan()
        # The survey may have filled them since.
        asked = case.audit.target if isinstance(case.audit.target, NativeTarget) else case.native
        self._free = [n for n, buffer in enumerate(asked.plan().buffers) if not buffer.is_given]
        publics = [n for n, buffer in enumerate(self._plan.buffers) if buffer.kind == "public"]
        self.has_given = len(publics) > len(self._free)
        self.first = self.public_of(case.native)

    def describe(self, public: bytes) -> str | None:
        """Name public bytes that are not the audit's own."""
        shown = public.rstrip(b"\0")
        text = f"{shown[:_MOST_SHOWN].hex() or '00'}{'...' * (len(shown) > _MOST_SHOWN)}"
        return None if public == self.first else f"with other public bytes: {text}"

    def public_of(self, target: NativeTarget) -> bytes:
        buffers = target.plan().buffers
        return b"".join(buffers[number].content for number in self._free)

    def plan(self, public: bytes, varied: Varied = "free") -> CallPlan:
        """Return the plan for these free bytes. Only the varied buffers count as not given."""
        buffers, used = list(self._plan.buffers), 0
        for number, buffer in enumerate(buffers):
            if number in self._free:
                content, used = public[used : used + buffer.size], used + buffer.size
                buffers[number] = replace(buffer, content=content, is_given=varied == "none")
            elif buffer.kind == "public" and varied == "all":
                buffers[number] = replace(buffer, is_given=False)
        return replace(self._plan, buffers=tuple(buffers))

    def byte(self, number: int) -> Byte:
        """Return the byte that was marked as that one, from 1, in a single call with free bytes."""
        before = {"secret": 0, "public": 0}
        for index, buffer in enumerate(self._plan.buffers):
            if buffer.kind == "secret" or index in self._free:
                part: Literal["secret", "public"] = (
                    "secret" if buffer.kind == "secret" else "public"
                )
                if number <= buffer.size:
                    return Byte(part, before[part] + number - 1)
                number, before[part] = number - buffer.size, before[part] + buffer.size
        raise IndexError(number)
