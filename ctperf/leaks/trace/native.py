"""Recording a call on this machine's own CPU."""

from collections.abc import Callable, Iterable

from ..driver import Driver, Outcome, Script
from ..locate import Mapping
from ..target import NativeTarget
from .recording import Recording


class NativeRecorder:
    def __init__(self, target: NativeTarget, recordings: Iterable[Recording]) -> None:
        self._plan = target.plan()
        self._driver = Driver(target.library, shared=[each.descriptor for each in recordings])

    @property
    def maps(self) -> list[Mapping]:
        return self._driver.maps

    def record(
        self, secret: bytes, into: Recording, deadline: float, tick: Callable[[], None]
    ) -> Outcome:
        script = Script().add_trace(self._plan, secret, into.descriptor)
        return self._driver.run(script, deadline, tick)

    def close(self) -> None:
        self._driver.close()
