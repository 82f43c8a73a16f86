"""The curves of this build, by name."""

import re
import threading
from itertools import count, takewhile
from typing import Any

from ..._checks import unknown, wrong_type
from ..._core import ffi, lib
from ._field import Field
from ._group import Group
from ._pairing import PairingCurve


def bare_name(name: str) -> str:
    """Every spelling of a name becomes one, and SEC 2's and X9.62's names become NIST's."""
    letters = re.sub("[-_ ]", "", name.lower())
    return re.sub(r"^(?:secp(\d+)r1|prime(192|256)v1)$", r"p\1\2", letters)


_NATIVE = {
    ffi.string(curve.name).decode(): curve
    for curve in takewhile(bool, map(lib.ctp_curve_at, count()))
}
_SPELLINGS = {bare_name(name): name for name in _NATIVE}
_loaded: dict[str, Group | PairingCurve] = {}
_lock = threading.Lock()


def names() -> tuple[str, ...]:
    """Return the names of the curves that this build holds."""
    return tuple(_NATIVE)


def get(name: str) -> Any:
    """Return a PairingCurve, or for a curve without a pairing its Group. Case does not matter."""
    if not isinstance(name, str):
        raise wrong_type("name", "str", name)
    if curve := _loaded.get(name):
        return curve
    found = _SPELLINGS.get(bare_name(name))
    if found is None:
        raise unknown("curve", name, _NATIVE)
    with _lock:
        if found not in _loaded:
            _loaded[found] = _load(found)
        return _loaded[found]


def _load(name: str) -> Group | PairingCurve:
    native = _NATIVE[name]
    if native.pairing:
        return PairingCurve._load(name, native)
    field = Field._load(name, lib.ctp_group_coordinates(native.g1), scalars=False)
    scalars = Field._load(name, lib.ctp_group_scalars(native.g1), scalars=True)
    return Group._load(name, "", native.g1, field, scalars)
