"""Positive controls: entries that leak on purpose. An audit that misses one is not working."""

from dataclasses import dataclass

from .operation import Operation


@dataclass(frozen=True, eq=False, kw_only=True)
class Control(Operation):
    """An operation with a known leak."""

    kind: str
    """What depends on the secret: "branch", "address" or "division"."""
    caught_by: frozenset[str]
    """The methods that must catch it. The others may well miss it."""
    covers: tuple[str, ...] = ()
    out_bytes: int = 1


def _aes_table() -> bytes:
    """Return AES's first T-table: for each byte, the column (2s, s, s, 3s) of its S-box value s."""

    def twice(x: int) -> int:
        return (x << 1) ^ ((x >> 7) * 0x11B)

    powers = [1]  # of 3, which generates the field
    while len(powers) < 255:
        powers.append(powers[-1] ^ twice(powers[-1]))
    inverses = {0: 0} | {power: powers[-i] for i, power in enumerate(powers)}
    spread = (x ^ (x << 1) ^ (x << 2) ^ (x << 3) ^ (x << 4) for _, x in sorted(inverses.items()))
    substitutes = ((x ^ (x >> 8) ^ 0x63) & 255 for x in spread)
    return b"".join(bytes([twice(s), s, s, twice(s) ^ s]) for s in substitutes)


CONTROLS = (
    Control(
        "control_early_exit",
        "compare 32 bytes, and stop at the first difference",
        secret_bytes=32,
        public=bytes(32),
        kind="branch",
        caught_by=frozenset({"timing", "proof", "taint", "trace"}),
    ),
    Control(
        "control_square_multiply",
        "exponentiate, multiplying only for the bits that are set",
        secret_bytes=8,
        kind="branch",
        caught_by=frozenset({"timing", "proof", "taint", "trace"}),
    ),
    Control(
        "control_table_lookup",
        "index a table of 256 bytes by a secret",
        secret_bytes=1,
        public=bytes(range(256)),
        kind="address",
        caught_by=frozenset({"proof", "taint", "trace"}),
    ),
    Control(
        "control_division",
        "divide a 16-bit secret by 3329",
        secret_bytes=2,
        kind="division",
        caught_by=frozenset({"proof", "trace"}),
    ),
    Control(
        "control_aes_tables",
        "expand a key and encrypt one block of AES-128, with a table of 1 KiB",
        out_bytes=16,
        secret_bytes=32,
        public=_aes_table(),
        kind="address",
        caught_by=frozenset({"proof", "taint", "trace"}),
    ),
    Control(
        "control_arcfour",
        "start Arcfour, whose state is a table that the key shuffles",
        out_bytes=16,
        secret_bytes=16,
        kind="address",
        caught_by=frozenset({"proof", "taint", "trace"}),
    ),
)
