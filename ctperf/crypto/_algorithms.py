"""The hash functions of the C library, by name: for `hashes`, and for every scheme that signs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .._checks import flag, unknown, wrong_type
from .._core import ffi, lib
from ._memory import Buffer, CData, exact, export, in_place


@dataclass(frozen=True, eq=False, slots=True)
class Algorithm:
    name: str
    digest_size: int
    digest_type: CData
    native: CData
    """Its `const ctp_hash *`."""
    start: bytes
    """A context that has absorbed nothing."""

    def digest_of(self, message: Buffer, prehashed: bool) -> bytes:
        if flag("prehashed", prehashed):
            return exact(f"a message prehashed with {self.name}", message, self.digest_size)
        data, digest = in_place("message", message), ffi.new(self.digest_type)
        lib.ctp_hash_digest(digest, self.native, data, len(data))
        return export(digest)


def _load(name: str) -> Algorithm:
    # cffi gives the value of a constant, not its address.
    native = ffi.new("ctp_hash *", getattr(lib, "ctp_hash_" + name.replace("shake_", "shake")))
    context = ffi.new("ctp_hash_context *")
    lib.ctp_hash_init(context, native)
    size = native.digest_bytes
    return Algorithm(name, size, ffi.typeof(f"uint8_t[{size}]"), native, export(context))


def _bare(name: str) -> str:
    return re.sub("[-_/]", "", name.lower())


_SHA2 = ("sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256")
_SHA3 = ("sha3_224", "sha3_256", "sha3_384", "sha3_512")
HASHES = {name: _load(name) for name in ("sha1", *_SHA2, *_SHA3)}
XOFS = {name: _load(name) for name in ("shake_128", "shake_256")}
"""Those whose output has any length. They sign nothing, and make no HMAC."""
_SPELLINGS = {_bare(name): name for name in HASHES | XOFS}


def find_hash(argument: str, name: str, among: Mapping[str, Algorithm] = HASHES) -> Algorithm:
    """Return a hash function by hashlib's name or the standard's: "sha512_256" or "SHA-512/256"."""
    if not isinstance(name, str):
        raise wrong_type(argument, "str", name)
    if algorithm := among.get(name) or among.get(_SPELLINGS.get(_bare(name), "")):
        return algorithm
    raise unknown("hash", name, among)
