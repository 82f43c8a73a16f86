"""Times as people write them: with either decimal mark, grouped digits, and perhaps a unit."""

import re
from collections.abc import Iterable

from . import units

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})

_SPACERS = " \u00a0\u202f\u2009'\u2019"
_NUMBER = re.compile(rf"([-+]?[.,]?\d[\d.,{_SPACERS}]{{0,60}}(?:[eE][-+]?\d+)?)\s?([^\W\d_]*)")
_GROUPED = {
    mark: re.compile(rf"\+?[1-9]\d{{0,2}}([{other}{_SPACERS}]\d\d\d)+([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_EITHER_WAY = re.compile(r"\+?[1-9]\d{0,2}[.,]\d\d\d")


def split(cell: str) -> tuple[str, str | None]:
    """Return the digits of a number and its unit, or no digits if the cell holds no number."""
    match = _NUMBER.fullmatch(cell.strip())
    unit = units.named(match[2]) if match else None
    return (match[1].rstrip(), unit) if match and (unit or not match[2]) else ("", None)


def value(digits: str, decimal: str) -> float | None:
    """The number that `digits` write with this decimal mark, if they write one."""
    if _GROUPED[decimal].fullmatch(digits):
        digits = re.sub(rf"[^\d{decimal}]", "", digits)
    try:
        return None if ".,".replace(decimal, "") in digits else float(digits.replace(",", "."))
    except ValueError:
        return None


def decimal_mark(cells: Iterable[str], delimiter: str) -> tuple[str | None, str]:
    """Return the decimal mark, or None if it may be either; and a number that leaves a doubt."""
    doubtful, has_hundreds = "", False
    for digits, _ in map(split, cells):
        if _EITHER_WAY.fullmatch(digits):
            doubtful = doubtful or digits
        elif marks := re.findall("[.,]", digits):
            last = marks[-1]
            return (last if marks.count(last) == 1 else ".,".replace(last, "")), ""
        has_hundreds |= digits.isdecimal() and len(digits) == 3
    # Those who group digits with points write decimal commas, and so part cells with no comma.
    if not doubtful or ("." in doubtful and delimiter in ", "):
        return ".", ""
    customary = "," if delimiter == ";" else "."
    return (customary if customary in doubtful and not has_hundreds else None), doubtful
