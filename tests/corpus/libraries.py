"""Constant-time operations of Debian's libraries, which the default audit must pass.

`make corpus-libraries` audits each with the defaults, and prints how long that took.
"""

import time
from pathlib import Path

from ctperf import leaks
from ctperf.leaks import call, out, public, secret

SUPPRESSIONS = Path(__file__).with_suffix(".toml")

# The base point of secp256k1, from SEC 2.
SECP256K1 = bytes.fromhex("0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798")


def sodium(symbol, args):
    return leaks.native("libsodium.so.23", symbol, args, name=f"libsodium {symbol}")


def secp256k1(operation, args, *setup):
    context = call("secp256k1_context_create", 1)
    return leaks.native(
        "libsecp256k1.so.1",
        f"secp256k1_{operation}",
        [context, *args],
        setup=[call(f"secp256k1_{name}", context, *rest) for name, *rest in setup],
        cleanup=[call("secp256k1_context_destroy", context)],
        name=f"libsecp256k1 {operation}",
    )


def bearssl(symbol, args, *setup):
    return leaks.native("libbearssl.so.0", symbol, args, setup=setup, name=f"BearSSL {symbol}")


def scalar():
    """Neither zero nor above the order of a 256-bit curve."""
    return secret(32, shape=lambda raw: bytes([raw[0] & 0x7F, *raw[1:-1], raw[-1] | 1]))


point, schedule = out(64), out(512)

TARGETS = [
    sodium("crypto_scalarmult_curve25519", "out:32,secret:32,public:32"),
    sodium("crypto_scalarmult_curve25519_base", "out:32,secret:32"),
    sodium("crypto_sign_ed25519_seed_keypair", "out:32,out:64,secret:32"),
    sodium("crypto_sign_ed25519_detached", "out:64,null,public:32,int:32,secret:64"),
    sodium("crypto_core_ed25519_scalar_mul", "out:32,secret:32,secret:32"),
    sodium("crypto_secretbox_easy", "out:80,secret:64,int:64,public:24,secret:32"),
    sodium("crypto_onetimeauth_poly1305", "out:16,public:64,int:64,secret:32"),
    sodium("crypto_auth_hmacsha256", "out:32,public:64,int:64,secret:32"),
    sodium("sodium_memcmp", "secret:32,public:32,int:32"),
    secp256k1("ec_pubkey_create", [out(64), scalar()]),
    secp256k1(
        "ecdh", [out(32), point, scalar(), None, None], ("ec_pubkey_parse", point, SECP256K1, 33)
    ),
    secp256k1("ecdsa_sign", [out(64), public(32), scalar(), None, None]),
    secp256k1("ec_seckey_tweak_mul", [scalar(), scalar()]),
    bearssl(
        "br_aes_ct64_cbcenc_run",
        [schedule, public(16), secret(64), 64],
        call("br_aes_ct64_cbcenc_init", schedule, secret(16), 16),
    ),
    bearssl("br_chacha20_ct_run", [secret(32), public(12), 1, secret(64), 64]),
    bearssl("br_ghash_ctmul64", [secret(16), secret(16), public(64), 64]),
    leaks.native(
        Path(__file__).with_name("bearssl.c"),
        "p256_public_key",
        [out(65), scalar()],
        flags=["-lbearssl"],
        name="BearSSL p256_m31 mulgen",
    ),
]

if __name__ == "__main__":
    for target in TARGETS:
        started = time.monotonic()
        result = leaks.audit(target, suppressions=SUPPRESSIONS)
        print(f"{target.name:48}{result.verdict:14}{time.monotonic() - started:5.1f} s", flush=True)
