"""The catalogue's operations for ECDSA and ECDH, on each curve of the build that has them."""

from random import Random
from typing import Any

from . import native
from .operation import Inputs, Operation, Samples

_MESSAGE_BYTES = 64
_HEADLINES = ("p256_sign", "p256_nonce", "p256_ecdh")


class _Entries:
    """The four operations of one curve, and their workloads."""

    def __init__(self, curve: str, name: str) -> None:
        self.bits = native.load()[f"catalogue_{curve}_bits"]()
        self.size = size = -(-self.bits // 8)
        self.count = 4096 // size  # calls in a benchmark

        def operation(kind: str, summary: str, covers: str, **details: object) -> Operation:
            functions = tuple(f"ctp_{function}" for function in covers.split())
            headline = f"{curve}_{kind}" in _HEADLINES
            described: dict[str, Any] = {"shares_code": True, "headline": headline, **details}
            return Operation(f"{curve}_{kind}", f"{summary} on {name}", functions, **described)

        # Lattice attacks need only to tell nonces that are a few bits short from the others.
        usual = self._scalar(Random(curve))
        short = {f"short-by-{8 * zeros}": bytes(zeros) + usual[zeros:] + usual for zeros in (2, 8)}
        self.nonce = operation(
            "nonce",
            "sign with a given nonce, and derive the public key,",
            "ecdsa_sign_with_nonce ecdsa_public_key ecdsa_encode",
            out_bytes=4 * size + 1,
            secret_bytes=2 * size,
            edges=short,
        )
        self.sign = operation(
            "sign",
            "hash 64 bytes and sign, with the nonce of RFC 6979,",
            "ecdsa_sign",
            out_bytes=2 * size,
            secret_bytes=size + _MESSAGE_BYTES,
            workload=self._signing,
        )
        signed = self._signed(usual, bytes(_MESSAGE_BYTES))
        self.verify = operation(
            "verify",
            "validate a key, hash 64 bytes and verify",
            "ecdsa_verify_vartime",
            out_bytes=1,
            public=signed,
            workload=self._verifying,
        )
        self.ecdh = operation(
            "ecdh",
            "validate a key and agree on a secret",
            "ecdh",
            out_bytes=size,
            secret_bytes=size,
            public=self._public_key(usual),
            workload=self._exchanging,
        )

    def _scalar(self, rng: Random) -> bytes:
        """Return a random scalar that the entries use unchanged, so peers can use it too."""
        return (rng.getrandbits(self.bits - 1) | 2).to_bytes(self.size)

    def _public_key(self, key: bytes) -> bytes:
        return _run(self.nonce, key + key)[2 * self.size :]

    def _signed(self, key: bytes, message: bytes) -> bytes:
        return _run(self.sign, key + message) + self._public_key(key) + message

    def _signing(self, _: Operation, rng: Random) -> Samples:
        key = self._scalar(rng)
        public_key = self._public_key(key)

        def verifies(call: Inputs, signature: bytes) -> bool:
            return self.verify.run(b"", signature + public_key + call.secret[self.size :]) == b"\1"

        calls = [Inputs(key + rng.randbytes(_MESSAGE_BYTES), b"") for _ in range(self.count)]
        return Samples(calls, key=key, accepts=verifies)

    def _verifying(self, _: Operation, rng: Random) -> Samples:
        """Return signatures that each have a fresh key, so that caching keys gains nothing."""
        keys = (self._scalar(rng) for _ in range(self.count))
        inputs = [self._signed(key, rng.randbytes(_MESSAGE_BYTES)) for key in keys]
        ends = (self.size - 1, 2 * self.size - 1, 4 * self.size, 4 * self.size + _MESSAGE_BYTES)
        forgeries = (bytes(b ^ (i == at) for i, b in enumerate(inputs[0])) for at in ends)
        return Samples(
            timed=[Inputs(b"", public, b"\1") for public in inputs],
            untimed=[Inputs(b"", public, b"\0") for public in forgeries],
        )

    def _exchanging(self, _: Operation, rng: Random) -> Samples:
        key = self._scalar(rng)
        peers = (self._public_key(self._scalar(rng)) for _ in range(self.count // 2))
        return Samples([Inputs(key, peer) for peer in peers], key=key)


def _run(operation: Operation, secret: bytes) -> bytes:
    """Run an entry on the fastest back end, so that a wrong CTPERF_BACKEND cannot break imports."""
    return operation.run(secret, backend=next(iter(native.backends())))


_CURVES = (
    _Entries(*names) for names in native.curves().items() if native.has_entry(f"{names[0]}_ecdh")
)
OPERATIONS = tuple(each for c in _CURVES for each in (c.sign, c.nonce, c.verify, c.ecdh))
