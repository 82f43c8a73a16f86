"""RSA keys as PKCS#1 (RFC 8017), bare or inside PKCS#8 and SubjectPublicKeyInfo (RFC 4055)."""

from typing import Any, ClassVar, NamedTuple

from asn1crypto import algos, core, keys, parser

from ..._checks import choice, text
from ...errors import InvalidInput
from .. import _der, _pem
from .._algorithms import HASHES
from .._memory import Buffer

_NULL = b"\x05\x00"
_ALGORITHMS = ("RSA", "RSA-PSS")
_DSA_FIELDS = 6


class PssOnly(NamedTuple):
    """A key file's restriction to RSASSA-PSS. Without parameters, it allows any PSS."""

    hash: str | None = None
    mask_hash: str | None = None
    salt_length: int = 0
    """The least."""


class PrivateNumbers(NamedTuple):
    n: int
    e: int
    d: int
    p: int
    q: int
    dp: int
    dq: int
    q_inverse: int


class _Hash(core.Sequence):  # type: ignore[misc]
    """A hash identifier without the NULL parameter that asn1crypto would add.

    Privacy Pass hashes the key file, so its bytes must match exactly.
    """

    _fields: ClassVar = [("algorithm", algos.DigestAlgorithmId)]


def read_public(der: Buffer) -> tuple[int, int, PssOnly | None, bytes | None]:
    """Return n, e, the restriction, and the DER itself if it is a SubjectPublicKeyInfo."""
    data, use, spki = _der.bounded(der), None, None
    with _der.parsing(_der.PUBLIC):
        if _der.shape(data) != _der.PKCS1_PUBLIC:
            envelope = _der.read_public(data, *_ALGORITHMS)
            spki, data, use = data, envelope.key, _read_use(envelope)
        n, e = _der.read_integers(data)
    return n, e, use, spki


def read_private(der: Buffer) -> tuple[PrivateNumbers, PssOnly | None, bytes | None]:
    """Return the numbers, the restriction, and if there is one a SubjectPublicKeyInfo with it."""
    data, use = _der.bounded(der), None
    with _der.parsing(_der.PRIVATE):
        if _der.shape(data) != _der.PKCS1_PRIVATE:
            envelope = _der.read_private(data, *_ALGORITHMS)
            data, use = envelope.key, _read_use(envelope)
        elif len(_der.read_integers(data)) == _DSA_FIELDS:
            raise InvalidInput("the key is for DSA, not RSA")
        if keys.RSAPrivateKey.load(data)["version"].native == "multi":
            raise InvalidInput("the key is marked as having more than two primes")
        version, *numbers = _der.read_integers(data)
        if version != 0:
            raise InvalidInput("the key has an unknown PKCS#1 version")
        spki = use and _der.write_public(envelope._replace(key=_der.write_integers(numbers[:2])))
        return PrivateNumbers(*numbers), use, spki


def write_public(n: int, e: int, use: PssOnly | None, format: str) -> bytes:
    key = _der.write_integers([n, e])
    return key if _is_pkcs1(format, "spki") else _der.write_public(_envelope(key, use, format))


def write_private(
    numbers: PrivateNumbers, use: PssOnly | None, format: str, spki: bytes | None
) -> bytes:
    key = _der.write_integers([0, *numbers])
    if spki and text("format", format) == "pkcs8":  # so that saving the key keeps its key ID
        return _der.write_private(_der.read_public(spki, *_ALGORITHMS)._replace(key=key))
    return key if _is_pkcs1(format, "pkcs8") else _der.write_private(_envelope(key, use, format))


def armour(label: str, der: bytes, format: str) -> bytes:
    return _pem.armour(f"RSA {label}" if format == "pkcs1" else label, der)


def unarmour(label: str, pem: str | Buffer) -> bytes:
    return _pem.unarmour(label, pem, family="RSA")


def _is_pkcs1(format: str, other: str) -> bool:
    return choice("format", format, (other, "pkcs1", "webcrypto")) == "pkcs1"


def _read_use(envelope: _der.Envelope) -> PssOnly | None:
    if envelope.algorithm == "RSA":
        if envelope.parameters not in (None, _NULL):
            raise InvalidInput("the key is damaged: RSA takes no parameters")
        return None
    if envelope.parameters in (None, _NULL):
        return PssOnly()
    fields = _der.complete(algos.RSASSAPSSParams.load(envelope.parameters, strict=True))
    mask, salt_length = fields["mask_gen_algorithm"], fields["salt_length"].native
    if mask["algorithm"].native != "mgf1" or fields["trailer_field"].native != "trailer_field_bc":
        raise InvalidInput("the key asks for a kind of PSS that RFC 8017 does not define")
    if not 0 <= salt_length <= 512:
        raise InvalidInput("the key is damaged: no signature has room for its salt length")
    return PssOnly(
        _read_hash(fields["hash_algorithm"]), _read_hash(mask["parameters"]), salt_length
    )


def _read_hash(identifier: Any) -> str:
    name: str = identifier["algorithm"].native
    if name not in HASHES:
        raise InvalidInput("the key is restricted to a hash that is neither SHA-1 nor SHA-2")
    return name


def _envelope(key: bytes, use: PssOnly | None, format: str) -> _der.Envelope:
    if use is None or format == "webcrypto":  # which imports no other identifier
        return _der.Envelope("RSA", _NULL, key)
    if use.hash is None:
        return _der.Envelope("RSA-PSS", None, key)
    mask = algos.MaskGenAlgorithmId("mgf1").dump() + _Hash({"algorithm": use.mask_hash}).dump()
    # Each is explicitly tagged with its position, and DER leaves out one that has its default.
    fields = (
        (use.hash == "sha1", _Hash({"algorithm": use.hash}).dump()),
        (use.mask_hash == "sha1", _sequence(mask)),
        (use.salt_length == 20, core.Integer(use.salt_length).dump()),
    )
    tagged = (
        parser.emit(2, 1, tag, field) for tag, (default, field) in enumerate(fields) if not default
    )
    return _der.Envelope("RSA-PSS", _sequence(b"".join(tagged)), key)


def _sequence(fields: bytes) -> bytes:
    return bytes(core.Sequence(contents=fields).dump())
