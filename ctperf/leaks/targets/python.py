"""A Python callable, with its two classes of input."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class PythonTarget:
    """Each class is a value, or a function of a NumPy Generator that returns one."""

    name: str
    function: Callable[..., object]
    classes: tuple[object, object] = field(repr=False)
    prepare: Callable[..., object] | None = None
