"""The containers of keys: PKCS#8 (RFC 5958) and SubjectPublicKeyInfo, for any algorithm.

The messages of asn1crypto may quote the data, so none is passed on.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

from asn1crypto import core, parser

from ..errors import InvalidInput
from . import _foreign, _pem
from ._memory import Buffer, view

MAX_LENGTH = 1 << 16

_OIDS = {
    "X25519": "1.3.101.110",
    "X448": "1.3.101.111",
    "Ed25519": "1.3.101.112",
    "Ed448": "1.3.101.113",
    "RSA": "1.2.840.113549.1.1.1",
    "RSA-PSS": "1.2.840.113549.1.1.10",
    "DSA": "1.2.840.10040.4.1",
    "EC": "1.2.840.10045.2.1",
}

# A structure is told by the tags of its first fields.
_INTEGER, _BITS, _OCTETS, _SEQUENCE = 2, 3, 4, 16
PRIVATE, PUBLIC, _ENCRYPTED = "a private key", "a public key", "an encrypted key"
PKCS1_PRIVATE, PKCS1_PUBLIC = "an RSA or DSA private key", "an RSA public key"
SEC1_PRIVATE = "an EC key"
_SHAPES = {
    (_INTEGER, _SEQUENCE, _OCTETS): PRIVATE,
    (_SEQUENCE, _BITS): PUBLIC,
    (_SEQUENCE, _OCTETS): _ENCRYPTED,
    (_INTEGER, _INTEGER, _INTEGER): PKCS1_PRIVATE,
    (_INTEGER, _INTEGER): PKCS1_PUBLIC,
    (_INTEGER, _OCTETS): SEC1_PRIVATE,
    (_SEQUENCE, _SEQUENCE, _BITS): "a certificate",
}


class Envelope(NamedTuple):
    """The contents of a PKCS#8 or SubjectPublicKeyInfo container, with the key still unparsed."""

    algorithm: str
    parameters: bytes | None
    key: bytes
    public_key: bytes | None = None
    """Where a private key's file repeats it."""


class _Algorithm(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [
        ("algorithm", core.ObjectIdentifier),
        ("parameters", core.Any, {"optional": True}),
    ]


class _Integers(core.SequenceOf):  # type: ignore[misc]
    _child_spec = core.Integer


class _Attributes(core.SetOf):  # type: ignore[misc]
    _child_spec = core.Any


# asn1crypto's own class predates version 2, which appends the public key.
class _PrivateKeyInfo(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [
        ("version", core.Integer),
        ("algorithm", _Algorithm),
        ("private_key", core.OctetString),
        ("attributes", _Attributes, {"implicit": 0, "optional": True}),
        ("public_key", core.OctetBitString, {"implicit": 1, "optional": True}),
    ]


class _PublicKeyInfo(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [("algorithm", _Algorithm), ("public_key", core.OctetBitString)]


def write_private(envelope: Envelope) -> bytes:
    fields = {"version": 0, "algorithm": _identifier(envelope), "private_key": envelope.key}
    return bytes(_PrivateKeyInfo(fields).dump())


def write_public(envelope: Envelope) -> bytes:
    fields = {"algorithm": _identifier(envelope), "public_key": envelope.key}
    return bytes(_PublicKeyInfo(fields).dump())


def read_private(der: Buffer, *algorithms: str) -> Envelope:
    data = bounded(der)
    with parsing(PRIVATE):
        info, algorithm, parameters = _load(_PrivateKeyInfo, PRIVATE, algorithms, data)
        if info["version"].native not in (0, 1):
            raise InvalidInput("the key has an unknown PKCS#8 version")
        public = None if isinstance(info["public_key"], core.Void) else bits(info["public_key"])
        return Envelope(algorithm, parameters, bytes(info["private_key"].native), public)


def read_public(der: Buffer, *algorithms: str) -> Envelope:
    data = bounded(der)
    with parsing(PUBLIC):
        info, algorithm, parameters = _load(_PublicKeyInfo, PUBLIC, algorithms, data)
        return Envelope(algorithm, parameters, bits(info["public_key"]))


def read_integers(data: bytes) -> list[int]:
    numbers: list[int] = _Integers.load(data, strict=True).native
    if min(numbers) < 0:
        raise InvalidInput("the key is damaged: one of its numbers is negative")
    return numbers


def write_integers(numbers: Iterable[int]) -> bytes:
    return bytes(_Integers(list(numbers)).dump())


def bounded(der: Buffer) -> bytes:
    memory = view("der", der)
    if memory.nbytes > MAX_LENGTH:
        raise InvalidInput(f"der is longer than {MAX_LENGTH} bytes: too long for a key")
    data = memory.tobytes()
    _foreign.refuse_pkcs12(data)
    if not data.startswith(b"\x30"):  # as every key in DER does
        _foreign.refuse_text(data.decode("latin-1"))
    if data.isascii() and b"BEGIN " in data:
        raise InvalidInput("der holds PEM text; use from_pem()")
    return data


@contextmanager
def parsing(wanted: str) -> Iterator[None]:
    """Turn whatever asn1crypto raises into an error that shows nothing of the key."""
    try:
        yield
    except InvalidInput:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise InvalidInput(f"the key is damaged or cut short: it is not {wanted} in DER") from None


def shape(data: bytes) -> str:
    """Return which kind of key structure the DER has. Call it inside `parsing`."""
    tags = _field_tags(data)
    return _SHAPES.get(tags) or _SHAPES[tags[:2]]


def complete(structure: Any) -> Any:
    """Return a parsed sequence, after checking that it has no extra fields at its end."""
    if len(structure) > len(structure._fields):
        raise InvalidInput("the key is damaged: it has fields that do not belong")
    return structure


def _identifier(envelope: Envelope) -> dict[str, Any]:
    fields = {"algorithm": _OIDS[envelope.algorithm]}
    if envelope.parameters is None:
        return fields
    return {**fields, "parameters": core.load(envelope.parameters)}


def _load(
    spec: Any, wanted: str, algorithms: tuple[str, ...], data: bytes
) -> tuple[Any, str, bytes | None]:
    found = shape(data)
    if found == _ENCRYPTED:
        raise _pem.encrypted()
    if found != wanted:
        raise InvalidInput(f"expected {wanted} for {algorithms[0]}, but this is {found}")
    info = spec.load(data)
    oid = info["algorithm"]["algorithm"].dotted
    # An unknown identifier is not shown: in a damaged file it could run into the key.
    name = next((name for name in _OIDS if _OIDS[name] == oid), "an unknown algorithm")
    if name not in algorithms:
        raise InvalidInput(f"the key is for {name}, not {algorithms[0]}")
    parameters = complete(info["algorithm"])["parameters"]
    return complete(info), name, None if isinstance(parameters, core.Void) else parameters.dump()


def _field_tags(data: bytes) -> tuple[int, ...]:
    _, _, tag, _, fields, _ = parser.parse(data)
    if tag != _SEQUENCE:
        raise ValueError
    if surplus := len(data) - parser.peek(data):
        raise InvalidInput(f"the key is damaged: {surplus} more bytes follow its end")
    tags: list[int] = []
    while fields and len(tags) < 3:
        tags.append(parser.parse(fields)[2])
        fields = fields[parser.peek(fields) :]
    return tuple(tags)


def bits(field: Any) -> bytes:
    if field.unused_bits:
        raise InvalidInput("the key is damaged: its public key is not a whole number of bytes")
    return bytes(field.native)
