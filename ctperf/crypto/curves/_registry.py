"""The curves of this build, by name."""

import threading
from itertools import count, takewhile
from typing import Any

from ..._checks import unknown, wrong_type
from ..._core import ffi, lib
from ..._params.curves import identifier
from ._field import Field
from ._group import Group
from ._pairing import PairingCurve

_NATIVE = {
    ffi.string(curve.name).decode(): curve
    for curve in takewhile(bool, map(lib.ctp_curve_at, count()))
}
_SPELLINGS = {identifier(name): name for name in _NATIVE}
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
    found = _SPELLINGS.get(identifier(name))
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
