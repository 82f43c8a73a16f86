"""The catalogue's operation for DSA."""

from .operation import Operation

# The first primes of these shapes. Any sound domain would serve.
_Q = 2**159 + 299
_P = 2 * _Q * (2**863 + 4) + 1
_G = pow(2, (_P - 1) // _Q, _P)

OPERATIONS = (
    Operation(
        "dsa_sign",
        "derive a public key and sign a digest, at 1024 bits",
        covers=("ctp_dsa_public_key", "ctp_dsa_sign"),
        out_bytes=168,
        secret_bytes=52,
        public=_P.to_bytes(128) + _Q.to_bytes(20) + _G.to_bytes(128),
        shares_code=True,
        headline=False,
    ),
)
