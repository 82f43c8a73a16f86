"""The curves of this build that have ECDSA, and the look-up of one by name."""

from itertools import count, takewhile
from typing import NamedTuple

from ..._checks import choice, flag, wrong_type
from ..._core import ffi, lib
from ..._params.curves import identifier
from ...errors import InvalidInput
from .._algorithms import Algorithm, find_hash
from .._memory import CData, export
from .._signatures import FORMATS

_CAUSES = {
    lib.CTP_ECDSA_POINT_WRONG_PREFIX: "must start with 04, or with 02 or 03 if it is compressed",
    lib.CTP_ECDSA_POINT_AT_INFINITY: "is the point at infinity",
    lib.CTP_ECDSA_POINT_NOT_CANONICAL: "is not canonical: a coordinate is not below the prime",
    lib.CTP_ECDSA_POINT_OFF_CURVE: "is not on the curve",
}


class Scheme(NamedTuple):
    """A curve with a hash and a signature format."""

    native: CData
    """Its `const ctp_ecdsa_scheme *`."""
    hash: Algorithm


class Domain:
    """One curve's descriptor in C, with a cache of its schemes."""

    __slots__ = ("name", "native", "order", "schemes", "size")

    def __init__(self, native: CData) -> None:
        self.native = native
        self.name: str = ffi.string(native.name).decode()
        self.size: int = native.bytes
        self.order = int.from_bytes(ffi.buffer(native.order, self.size))
        self.schemes: dict[tuple[str | None, bool, str], Scheme] = {}
        """By the keywords of `sign` and `verify`."""

    def scheme(self, hash: str | None, prehashed: bool, format: str) -> Scheme:
        """Check the keywords of `sign` or `verify`, and return and cache their scheme."""
        matching = "sha256" if self.size <= 32 else "sha384" if self.size <= 48 else "sha512"
        algorithm = find_hash("hash", matching if hash is None else hash)
        flag("prehashed", prehashed)
        choice("format", format, FORMATS)
        fields = self.native, algorithm.native, prehashed, format == "fixed"
        scheme = Scheme(ffi.new("ctp_ecdsa_scheme *", fields), algorithm)
        if len(self.schemes) < 256:  # A hash's name has any number of spellings.
            self.schemes[hash, prehashed, format] = scheme
        return scheme

    def decode(self, encoding: bytes) -> bytes:
        """Return x and y of a point of SEC 1, once it is known to be a valid public key."""
        xy = ffi.new("uint8_t[]", 2 * self.size)
        status = lib.ctp_ecdsa_decode_vartime(self.native, xy, encoding, len(encoding))
        if status == lib.CTP_ECDSA_OK:
            return export(xy)
        if encoding == b"\0" or len(encoding) in self._lengths():
            raise InvalidInput(f"the public key for {self.name} {_CAUSES.get(status, _PREFIX)}")
        others = [other.name for other in DOMAINS.values() if len(encoding) in other._lengths()]
        hint = f", which is the length for {' and '.join(others)}" if others else ""
        if len(encoding) == 2 * self.size:
            hint = "; put the byte 04 before x and y"
        short, long = self._lengths()
        raise InvalidInput(
            f"a public key for {self.name} must be {long} bytes, or {short} if it is compressed, "
            f"not {len(encoding)}{hint}"
        )

    def _lengths(self) -> tuple[int, int]:
        return 1 + self.size, 1 + 2 * self.size


_PREFIX = _CAUSES[lib.CTP_ECDSA_POINT_WRONG_PREFIX]
DOMAINS = {
    domain.name: domain for domain in map(Domain, takewhile(bool, map(lib.ctp_ecdsa_at, count())))
}
_SPELLINGS = {identifier(name): domain for name, domain in DOMAINS.items()}


def find(curve: str) -> Domain:
    """Return a curve by any of its names, such as "P-256", "secp256r1" or "prime256v1"."""
    if not isinstance(curve, str):
        raise wrong_type("curve", "str", curve)
    if domain := DOMAINS.get(curve) or _SPELLINGS.get(identifier(curve)):
        return domain
    raise InvalidInput(f"unknown curve {curve[:40]!r} for ECDSA; choose from {', '.join(DOMAINS)}")
