"""BLS signatures on BLS12-381, in the terms of draft-irtf-cfrg-bls-signature."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from math import prod

from .._sage import Element
from ..hkdf import HKDF
from . import ate
from .encoding import decode, encode
from .groups import Group
from .named import BLS12_381 as curve

SALT = b"BLS-SIG-KEYGEN-SALT-"


def key_gen(IKM: bytes, key_info: bytes = b"", salt: bytes = sha256(SALT).digest()) -> int:
    """The draft's KeyGen. Versions before the fourth begin with `salt=SALT`."""
    L = 48
    while True:
        OKM = HKDF(IKM + b"\0", salt, key_info + L.to_bytes(2, "big"), L, "sha256")
        if SK := int.from_bytes(OKM, "big") % curve.order:
            return SK
        salt = sha256(salt).digest()


@dataclass(frozen=True)
class Scheme:
    """One ciphersuite. Keys and signatures are compressed points; bad ones raise ValueError."""

    tag: str = "POP"  # or NUL, whose messages must differ, or AUG, which prefixes each with its key
    signatures_in: str = "G2"

    @property
    def signatures(self) -> Group:
        return curve.groups[self.signatures_in]

    @property
    def keys(self) -> Group:
        return curve.G1 if self.signatures_in == "G2" else curve.G2

    def public_key(self, SK: int) -> bytes:
        return encode(self.keys, SK * self.keys.generator)

    def sign(self, SK: int, message: bytes) -> bytes:
        return encode(self.signatures, SK * self._message_point(self.public_key(SK), message))

    def prove(self, SK: int) -> bytes:
        return encode(self.signatures, SK * self._hash("POP", self.public_key(SK)))

    def aggregate(self, signatures: Sequence[bytes]) -> bytes:
        if not signatures:
            raise ValueError("there is no signature")
        return encode(self.signatures, sum(_point(self.signatures, each) for each in signatures))

    def verify(self, keys: Sequence[bytes], messages: Sequence[bytes], signature: bytes) -> bool:
        """AggregateVerify. Verify has one key, and FastAggregateVerify one message, repeated."""
        if self.tag == "NUL" and len(set(messages)) < len(messages):
            return False
        hashed = [self._message_point(*pair) for pair in zip(keys, messages, strict=True)]
        points = [_point(self.keys, key) for key in keys]
        if not points or not all(points):
            return False
        pairs = [*zip(points, hashed, strict=True)]
        pairs.append((-self.keys.generator, _point(self.signatures, signature)))
        ordered = pairs if self.keys is curve.G1 else [pair[::-1] for pair in pairs]
        return bool(ate.reduce(curve, prod(ate.miller_loop(curve, *pair) for pair in ordered)) == 1)

    def _message_point(self, key: bytes, message: bytes) -> Element:
        return self._hash("SIG", key + message if self.tag == "AUG" else message)

    def _hash(self, purpose: str, message: bytes) -> Element:
        dst = f"BLS_{purpose}_BLS12381{self.signatures_in}_XMD:SHA-256_SSWU_RO_{self.tag}_"
        return curve.suites[self.signatures_in].hash(message, dst.encode())


def _point(group: Group, encoding: bytes) -> Element:
    P = decode(group, encoding)
    if encode(group, P) != encoding or not group.contains(P):
        raise ValueError("that is not a compressed point of the subgroup")
    return P
