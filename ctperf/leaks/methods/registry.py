"""What an audit method is, and all that there are."""

from typing import Protocol

from ..case import Case
from ..result import Result
from .proof import ProofMethod
from .taint import TaintMethod
from .timing.method import TimingMethod
from .trace import TraceMethod


class Method(Protocol):
    name: str
    # It reads no clock, so it can share the machine, and it names the instruction at fault.
    is_deterministic: bool
    # By default it runs only where the other deterministic methods do not reach their end.
    is_fallback: bool

    def check(self, case: Case) -> None:
        """Refuse, without running it, a case that this method cannot take.

        Raises:
            InvalidInput: the method is not for this kind of target.
            MissingTool: it is, but cannot run here.
            Unsupported: the survey has shown that its verdict would mean nothing.
        """

    def run(self, case: Case) -> Result:
        """Return the verdict, before any suppression applies."""


TIMING = TimingMethod()
PROOF = ProofMethod()

# In the order of reports. They run in the opposite order, since each uses what the next has learnt.
METHODS: dict[str, Method] = {
    method.name: method for method in (TIMING, PROOF, TaintMethod(), TraceMethod())
}
