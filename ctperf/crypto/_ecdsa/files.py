"""EC keys as SEC 1 (RFC 5915), bare or inside PKCS#8, and as SubjectPublicKeyInfo (RFC 5480)."""

from typing import Any, ClassVar, NamedTuple

from asn1crypto import core, keys

from ..._checks import choice
from ..._params.curves import PRIME_ORDER
from ...errors import InvalidInput
from .. import _der, _pem, curves
from .._memory import Buffer
from .domains import DOMAINS, Domain

_NAMES = {curve.oid: name for name, curve in PRIME_ORDER.items()}
_PARAMETERS = "EC PARAMETERS"


class PrivateFile(NamedTuple):
    domain: Domain
    scalar: bytes
    points: list[bytes]
    """Each copy of the public key that the file holds."""


# asn1crypto's own class would read the scalar as an integer, and pad it by its own table of curves.
class _ECPrivateKey(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar = [
        ("version", core.Integer),
        ("private_key", core.OctetString),
        ("parameters", keys.ECDomainParameters, {"explicit": 0, "optional": True}),
        ("public_key", core.OctetBitString, {"explicit": 1, "optional": True}),
    ]


def read_public(der: Buffer) -> tuple[Domain, bytes]:
    envelope = _der.read_public(der, "EC")
    with _der.parsing(_der.PUBLIC):
        return _agreed_curve(envelope.parameters), envelope.key


def read_private(der: Buffer, beside: bytes | None = None) -> PrivateFile:
    """Parse PKCS#8 or SEC 1. `beside` is the content of an EC PARAMETERS block, if any."""
    data = _der.bounded(der)
    with _der.parsing(_der.PRIVATE):
        envelope = _der.Envelope("EC", None, data)
        if _der.shape(data) != _der.SEC1_PRIVATE:
            envelope = _der.read_private(data, "EC")
        key = _der.complete(_ECPrivateKey.load(envelope.key, strict=True))
        if key["version"].native != 1:
            raise InvalidInput("the key has an unknown SEC 1 version")
        own, point = (key[field] for field in ("parameters", "public_key"))
        inner = None if isinstance(own, core.Void) else own.chosen.dump()
        domain = _agreed_curve(beside, envelope.parameters, inner)
        points = [envelope.public_key, None if isinstance(point, core.Void) else _der.bits(point)]
        # Old writers drop the scalar's leading zeros, and some add one for a sign.
        scalar = bytes(key["private_key"].native).lstrip(b"\0").rjust(domain.size, b"\0")
        return PrivateFile(domain, scalar, [point for point in points if point is not None])


def read_private_pem(pem: str | Buffer) -> PrivateFile:
    der = _pem.unarmour("PRIVATE KEY", pem, family="EC")
    return read_private(
        der, _pem.unarmour(_PARAMETERS, pem) if _pem.has(_PARAMETERS, pem) else None
    )


def write_public(domain: Domain, point: bytes) -> bytes:
    return _der.write_public(_der.Envelope("EC", _identifier(domain).dump(), point))


def write_private(domain: Domain, scalar: bytes, point: bytes, format: str) -> bytes:
    choice("format", format, ("pkcs8", "sec1"))
    fields = {"version": 1, "private_key": scalar, "public_key": point}
    if format == "sec1":
        return bytes(_ECPrivateKey({**fields, "parameters": _identifier(domain)}).dump())
    key = _ECPrivateKey(fields).dump()
    return _der.write_private(_der.Envelope("EC", _identifier(domain).dump(), key))


def _identifier(domain: Domain) -> Any:
    return keys.ECDomainParameters(name="named", value=PRIME_ORDER[domain.name].oid)


def _agreed_curve(*parameters: bytes | None) -> Domain:
    """Return the curve that a key's parameters name. A file may name it in several places."""
    names = sorted({_curve_name(given) for given in parameters if given is not None})
    if not names:
        raise InvalidInput("the key does not name its curve")
    if len(names) > 1:
        raise InvalidInput(f"the key names different curves: {' and '.join(names)}")
    if names[0] not in DOMAINS:
        raise InvalidInput(f"the key is on {names[0]}; the curves here are {', '.join(DOMAINS)}")
    return DOMAINS[names[0]]


def _curve_name(parameters: bytes) -> str:
    given = keys.ECDomainParameters.load(parameters, strict=True)
    if given.name == "implicit_ca":
        raise InvalidInput("the key does not name its curve")
    if given.name == "specified":
        found = (name for name in DOMAINS if _spells_out(given.chosen.native, name))
        return next(found, "an unknown curve, given by explicit parameters")
    oid, known = given.chosen.dotted, given.chosen.native
    # An unknown identifier is not shown: in a damaged file it could run into the key.
    return _NAMES.get(oid) or ("an unknown curve" if known == oid else f"another curve, {known}")


def _spells_out(given: dict[str, Any], name: str) -> bool:
    """Return whether explicit parameters are exactly those of a named curve.

    The generator must match too: whoever may choose it can forge a private key for any public one.
    """
    group = curves.get(name)
    a, b = (int.from_bytes(given["curve"][coefficient]) for coefficient in "ab")
    numbers = given["field_id"]["parameters"], a, b, given["order"], given["cofactor"] or 1
    generators = [group.generator.to_bytes(compressed=short) for short in (False, True)]
    expected = group.p, group.a % group.p, group.b, group.order, 1
    return numbers == expected and given["base"] in generators
