"""The ciphersuites of BLS signatures: their groups, their tags, and the equation to check."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from .._checks import choice
from ..errors import InvalidInput
from . import curves
from ._errors import MalformedSignature
from ._memory import Buffer, frozen
from .curves import Group, PairingCurve, Point

_SCHEMES = {"pop": "POP", "basic": "NUL", "aug": "AUG"}
POINT_BYTES = {"G1": 48, "G2": 96}


@dataclass(frozen=True, eq=False)
class Suite:
    scheme: str
    keys: str
    curve: PairingCurve
    key_group: Group
    signature_group: Group
    tag: bytes
    proof_tag: bytes

    def decode(self, name: str, signature: Buffer) -> Point:
        try:
            return decode_compressed(self.signature_group, name, signature)
        except InvalidInput as error:
            raise MalformedSignature(str(error)) from None

    def holds(self, signature: Point, signed: Iterable[tuple[Point, Point]]) -> bool:
        """Whether e(generator, signature) is the product of e(key, hash) over `signed`."""
        pairs = [(-self.key_group.generator, signature), *signed]
        return self.curve.pairing_check(pairs if self.keys == "G1" else [(h, k) for k, h in pairs])

    def require_pop(self, what: str) -> None:
        if self.scheme != "pop":
            raise InvalidInput(f"{what} needs the scheme 'pop', not {self.scheme!r}")


def find_suite(scheme: str, keys: str) -> Suite:
    return _load_suite(choice("scheme", scheme, _SCHEMES), choice("keys", keys, POINT_BYTES))


@cache
def _load_suite(scheme: str, keys: str) -> Suite:
    curve, other = curves.get("BLS12-381"), "G2" if keys == "G1" else "G1"
    name = f"BLS12381{other}_XMD:SHA-256_SSWU_RO_{_SCHEMES[scheme]}_".encode()
    groups = getattr(curve, keys), getattr(curve, other)
    return Suite(scheme, keys, curve, *groups, b"BLS_SIG_" + name, b"BLS_POP_" + name)


def decode_compressed(group: Group, name: str, encoding: Buffer) -> Point:
    encoding = frozen(name, encoding)
    if len(encoding) != group.field._size:
        raise InvalidInput(f"{name} must be {group.field._size} bytes, not {len(encoding)}")
    return group._decode(name, encoding, True)
