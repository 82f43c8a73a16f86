"""Holding a target against what its compiler recorded, to catch slips that would come out clean."""

from difflib import get_close_matches
from pathlib import Path

from ..errors import InvalidInput
from ..toolchain.binaries import Binary
from .arguments import Buffer, Struct
from .target import NativeTarget


def check(target: NativeTarget, built: Binary) -> None:
    """Raise InvalidInput unless `built` has the function, and it takes the target's arguments."""
    _check_exported(target.symbol, _exports(built), "the source")
    arguments = target.call.arguments
    for index, parameter in enumerate(built.parameters(target.symbol)):
        subject = f"parameter {index + 1} of {target.symbol}"
        subject += f" ({parameter.name})" if parameter.name else ""
        if parameter.kind == "other":
            return  # It may take other registers, or several, so the rest need not line up.
        if index == len(arguments):
            raise InvalidInput(f"{subject} has no argument")
        if parameter.kind == "integer" and isinstance(arguments[index], Buffer | Struct | bytes):
            raise InvalidInput(
                f"{subject} is an integer, but its argument is a pointer; give int:V, or for a "
                "secret integer, audit a wrapper that reads it from a pointer"
            )
        if parameter.size > built.word_bytes:
            return


def check_library(target: NativeTarget) -> None:
    """Raise InvalidInput if a library, given by its path, does not itself have the function."""
    path = Path(target.library)
    try:
        names = _exports(Binary(path)) if path.is_absolute() else set()
    except Exception:  # It is damaged, or no ELF file. The loader will say which.
        return
    if names:
        _check_exported(target.symbol, names, path.name)


def _exports(built: Binary) -> set[str]:
    return {symbol.name for symbol in built.symbols if symbol.is_global or built.is_fixed}


def _check_exported(symbol: str, names: set[str], owner: str) -> None:
    """For a static function called `select`, the loader would find the C library's."""
    if symbol not in names:
        advice = (
            "if it is static or hidden, audit its caller, or a wrapper in a file that #includes "
            "its source"
        )
        for close in get_close_matches(symbol, names, 1, cutoff=0.8):
            advice = f"did you mean {close}? Or {advice}"
        raise InvalidInput(f"{owner} exports no function {symbol!r}; {advice}")
