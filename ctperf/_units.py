"""Formatting numbers and durations for people to read."""

_UNITS = ((3.6e12, "h"), (6e10, "min"), (1e9, "s"), (1e6, "ms"), (1e3, "µs"))


def rough(value: float, digits: int = 2) -> str:
    """Format a number to a few significant digits, with no exponent."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.6f}".rstrip("0").rstrip(".")


def duration(ns: float, digits: int = 3) -> str:
    scale, unit = _unit(ns)
    return f"{rough(ns / scale, digits)} {unit}"


def time_cell(ns: float) -> str:
    """Format a duration for a table: always three digits, trailing zeros included."""
    scale, unit = _unit(float(f"{ns:.3g}"))
    return f"{ns / scale:#.3g}".rstrip(".") + f" {unit}"


def _unit(ns: float) -> tuple[float, str]:
    return next((entry for entry in _UNITS if abs(ns) >= entry[0]), (1, "ns"))
