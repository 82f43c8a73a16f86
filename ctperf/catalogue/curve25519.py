"""The catalogue's operations for Curve25519: field, scalars, Ed25519, X25519 and ristretto255."""

from random import Random

from .._params.curves import ORDER25519, P25519
from .operation import Inputs, Operation, Samples, random_secrets

P, ORDER = P25519, ORDER25519


def _bytes(*values: int, size: int = 32) -> bytes:
    return b"".join(value.to_bytes(size, "little") for value in values)


# The seed of 32 zeros, signing 64 zeros.
_SIGNATURE = bytes.fromhex(
    "c8205e3a479772433237010c6e86b460a8540ed745f2665bb92c1a4848e147a5"
    "d2bd27a068dd77640eb1d8e84abee204e256b0db89ea668e5ed50c41097bef0d"
)
_PUBLIC_KEY = bytes.fromhex("3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29")
_SIGNED = _SIGNATURE + _PUBLIC_KEY + bytes(64)
_RISTRETTO_GENERATOR = "e2f2ae0a6abc4e71a884a961c500515f58e30b6aa582dd8db6a65945e08d2d76"

_ELEMENTS = {"one": 1, "p-1": P - 1, "p": P}
_SCALARS = {"one": 1, "order-1": ORDER - 1, "order": ORDER}


def _each(values: dict[str, int], *, times: int = 1, then: bytes = b"") -> dict[str, bytes]:
    return {name: _bytes(value) * times + then for name, value in values.items()}


def _product_chains(operation: Operation, rng: Random) -> Samples:
    length = 1000
    calls = [Inputs(rng.randbytes(64), _bytes(length, size=2)) for _ in range(256)]
    return Samples(calls, units=length)


def _signing(operation: Operation, rng: Random) -> Samples:
    seed = rng.randbytes(32)
    key = _EXPAND.run(seed)
    return Samples([Inputs(key[:64] + rng.randbytes(64), key[64:]) for _ in range(512)], key=seed)


def _signed_message(rng: Random) -> bytes:
    """Sign under a fresh key, so that no verifier gains from caching keys."""
    key, message = _EXPAND.run(rng.randbytes(32)), rng.randbytes(64)
    return _SIGN.run(key[:64] + message, key[64:]) + key[64:] + message


def _verifying(inputs: list[bytes], units: int) -> Samples:
    # The first byte of R, of S, of the key and of the message.
    forgeries = (bytes(b ^ (i == at) for i, b in enumerate(inputs[0])) for at in (0, 32, 64, 96))
    return Samples(
        timed=[Inputs(b"", public, b"\1") for public in inputs],
        untimed=[Inputs(b"", public, b"\0") for public in forgeries],
        units=units,
    )


def _signatures(operation: Operation, rng: Random) -> Samples:
    return _verifying([_signed_message(rng) for _ in range(512)], units=1)


def _batches(operation: Operation, rng: Random) -> Samples:
    batches = (b"".join(_signed_message(rng) for _ in range(64)) for _ in range(8))
    return _verifying([batch + rng.randbytes(32) for batch in batches], units=64)


def _exchanges(operation: Operation, rng: Random) -> Samples:
    peers = (_X25519_PUBLIC_KEY.run(rng.randbytes(32)) for _ in range(256))
    return Samples([Inputs(rng.randbytes(32), peer) for peer in peers])


_EXPAND = Operation(
    "ed25519_expand",
    "derive the scalar, the prefix and the public key from a seed",
    covers=("ctp_ed25519_expand", "ctp_wipe"),
    out_bytes=96,
    secret_bytes=32,
)
_SIGN = Operation(
    "ed25519_sign",
    "sign 64 bytes with a key that is already expanded",
    covers=("ctp_ed25519_sign",),
    out_bytes=64,
    secret_bytes=128,
    public=_PUBLIC_KEY,
    edges=_each({"order-1": ORDER - 1}, then=bytes(96)),
    workload=_signing,
)
_X25519_PUBLIC_KEY = Operation(
    "x25519_public_key",
    "multiply the base point",
    covers=("ctp_x25519_public_key",),
    out_bytes=32,
    secret_bytes=32,
    # Clamping leaves 5l - 1 as it is.
    edges=_each({"order-1": 5 * ORDER - 1}),
)

OPERATIONS = (
    Operation(
        "f25519_add",
        "decode, add, subtract, negate, reduce and encode",
        covers=tuple(
            f"ctp_f25519_{name}"
            for name in ("from_bytes", "add", "sub", "neg", "reduce", "to_bytes")
        ),
        out_bytes=96,
        secret_bytes=64,
        edges=_each(_ELEMENTS, times=2),
    ),
    Operation(
        "f25519_mul",
        "one product in a chain where each waits for the last",
        covers=("ctp_f25519_mul",),
        out_bytes=32,
        secret_bytes=64,
        public=_bytes(4, size=2),
        edges=_each(_ELEMENTS, times=2),
        workload=_product_chains,
    ),
    Operation(
        "f25519_sqr",
        "square",
        covers=("ctp_f25519_sqr",),
        out_bytes=32,
        secret_bytes=32,
        edges=_each(_ELEMENTS),
    ),
    Operation(
        "f25519_inv",
        "invert, from bytes to canonical bytes",
        covers=("ctp_f25519_inv",),
        out_bytes=32,
        secret_bytes=32,
        edges=_each(_ELEMENTS),
        workload=random_secrets(4096),
    ),
    Operation(
        "f25519_sqrt_ratio",
        "take the square root of a quotient",
        covers=("ctp_f25519_sqrt_ratio",),
        out_bytes=33,
        secret_bytes=64,
        edges={"square": _bytes(4, 1), "non-square": _bytes(2, 1), "infinite": _bytes(1, 0)},
    ),
    Operation(
        "scalar25519_reduce",
        "reduce 64 bytes modulo the order",
        covers=("ctp_scalar25519_reduce",),
        out_bytes=32,
        secret_bytes=64,
        edges=_each(_SCALARS, then=bytes(32)),
    ),
    Operation(
        "scalar25519_muladd",
        "multiply and add modulo the order",
        covers=("ctp_scalar25519_muladd",),
        out_bytes=32,
        secret_bytes=96,
        edges=_each(_SCALARS, times=3),
    ),
    Operation(
        "scalar25519_inv",
        "invert modulo the order",
        covers=("ctp_scalar25519_inv",),
        out_bytes=32,
        secret_bytes=32,
        edges=_each(_SCALARS),
    ),
    _EXPAND,
    _SIGN,
    Operation(
        "ed25519_sign_with_context",
        "sign as Ed25519ph, whose code Ed25519ctx shares",
        covers=("ctp_ed25519_sign",),
        out_bytes=64,
        secret_bytes=128,
        public=_PUBLIC_KEY + b"\1\3" + b"foo".ljust(7),
    ),
    Operation(
        "ed25519_verify_with_decode",
        "decode a public key and verify a signature on 64 bytes",
        covers=("ctp_ed25519_verify_vartime",),
        out_bytes=1,
        public=_SIGNED,
        workload=_signatures,
    ),
    Operation(
        "ed25519_batch64_per_sig_with_decode",
        "decode 64 public keys and verify their signatures together; per signature",
        covers=("ctp_ed25519_verify_batch_vartime", "ctp_ed25519_batch_scratch_bytes"),
        out_bytes=1,
        public=_SIGNED * 64 + bytes(32),
        workload=_batches,
    ),
    _X25519_PUBLIC_KEY,
    Operation(
        "x25519",
        "compute a shared secret, from bytes to bytes",
        covers=("ctp_x25519",),
        out_bytes=32,
        secret_bytes=32,
        public=_bytes(9),
        edges=_X25519_PUBLIC_KEY.edges,
        workload=_exchanges,
    ),
    Operation(
        "ristretto255_decode",
        "decode and encode",
        covers=("ctp_ristretto255_decode", "ctp_ristretto255_encode"),
        out_bytes=33,
        secret_bytes=32,
        edges={
            "generator": bytes.fromhex(_RISTRETTO_GENERATOR),
            "negative": _bytes(1),
            "non-canonical": _bytes(P + 1),
        },
    ),
    Operation(
        "ristretto255_add",
        "derive two elements, compare them and subtract",
        covers=tuple(f"ctp_ristretto255_{name}" for name in ("derive", "equal", "neg", "add")),
        out_bytes=33,
        secret_bytes=128,
        edges={"equal": bytes(range(64)) * 2},
    ),
    Operation(
        "ristretto255_mul",
        "multiply a secret element by a secret scalar",
        covers=("ctp_ristretto255_mul",),
        out_bytes=32,
        secret_bytes=96,
        edges=_each(_SCALARS, then=bytes(range(64))),
    ),
    Operation(
        "ristretto255_mul_base",
        "multiply the generator",
        covers=("ctp_ristretto255_mul_base",),
        out_bytes=32,
        secret_bytes=32,
        edges=_each(_SCALARS),
    ),
)
