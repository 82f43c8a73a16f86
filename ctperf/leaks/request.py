"""What the user asked of an audit, checked once at the entrance."""

import secrets
from collections.abc import Iterable

from .. import _checks as checks
from ..errors import InvalidInput
from .case import Request
from .methods.registry import METHODS, PROOF
from .settings import DEFAULT_ALPHA, DEFAULT_SECONDS, Settings


def make(
    method: str | Iterable[str] | None = None,
    seconds: float | None = None,
    alpha: float = DEFAULT_ALPHA,
    tolerance_ns: float | None = None,
    seed: int | None = None,
    multiplications: bool = False,
) -> Request:
    budget = DEFAULT_SECONDS if seconds is None else seconds
    settings = Settings(alpha=alpha, tolerance_ns=tolerance_ns, seconds=budget)
    seed = secrets.randbits(32) if seed is None else checks.integer("seed", seed)
    if not 0 <= seed < 1 << 128:
        raise InvalidInput("seed must lie in [0, 2**128)")
    methods = None if method is None else _methods(method)
    if not isinstance(multiplications, bool):
        raise checks.wrong_type("multiplications", "bool", multiplications)
    if multiplications and PROOF.name not in (methods or METHODS):
        raise InvalidInput("only the proof checks multiplications, but it is not a method here")
    limit = None if seconds is None else settings.seconds
    return Request(methods, limit, seed, settings, multiplications)


def _methods(method: str | Iterable[str]) -> tuple[str, ...]:
    names = [name.lower() for name in checks.names("method", method)] or [""]
    for name in names:
        checks.choice("method", name, (*METHODS, "all"))
    return tuple(name for name in METHODS if name in names or "all" in names)
