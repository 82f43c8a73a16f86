"""The timing method: a paired sequential test of a fixed class of inputs against a random one."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .pairs import analyze_pairs

__all__ = ["analyze_pairs"]


def __getattr__(name: str) -> Any:
    """The worker lives in this package too, and starts much sooner without NumPy."""
    if name == "analyze_pairs":
        from .pairs import analyze_pairs

        return analyze_pairs
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
