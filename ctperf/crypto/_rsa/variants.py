"""The four named variants of each blind protocol."""

from dataclasses import dataclass

from ..._checks import instance
from ...errors import InvalidInput
from .files import PssOnly

HASH = "sha384"
DIGEST_BYTES = 48
PREFIX_BYTES = 32

RFC_9474, PARTIALLY_BLIND = "RSABSSA", "RSAPBSSA"


@dataclass(frozen=True)
class Variant:
    protocol: str
    salt_length: int
    prefix_length: int

    @property
    def name(self) -> str:
        padding = "PSS" if self.salt_length else "PSSZERO"
        preparation = "Randomized" if self.prefix_length else "Deterministic"
        return f"{self.protocol}-SHA384-{padding}-{preparation}"

    @property
    def restriction(self) -> PssOnly:
        return PssOnly(HASH, HASH, self.salt_length)

    def agreeing_with(self, stored: PssOnly | None) -> "Variant":
        """Return the variant, unless a key's file contradicts it."""
        if stored is not None and stored.hash is not None and stored != self.restriction:
            raise InvalidInput(
                f"the key is not for {self.name}: its file asks for {stored.hash}, MGF1 with "
                f"{stored.mask_hash} and a salt of {stored.salt_length} bytes"
            )
        return self


# A saved blinding state holds a position in this list.
VARIANTS = tuple(
    Variant(protocol, salt_length, prefix_length)
    for protocol in (RFC_9474, PARTIALLY_BLIND)
    for prefix_length in (PREFIX_BYTES, 0)
    for salt_length in (DIGEST_BYTES, 0)
)


def names(protocol: str) -> tuple[str, ...]:
    """Return the names of a protocol's variants, the default first."""
    return tuple(variant.name for variant in VARIANTS if variant.protocol == protocol)


def module_of(protocol: str) -> str:
    return "pbrsa" if protocol == PARTIALLY_BLIND else "blind_rsa"


def find(protocol: str, name: str) -> Variant:
    instance("variant", name, str)
    found = next((variant for variant in VARIANTS if variant.name.lower() == name.lower()), None)
    if found is not None and found.protocol == protocol:
        return found
    fault = (
        f"the variant {found.name} belongs to {module_of(found.protocol)}"
        if found
        else f"unknown variant {name[:60]!r}"
    )
    raise InvalidInput(f"{fault}; choose from {', '.join(names(protocol))}")
