"""HKDF (RFC 5869)."""

import hmac


def HKDF(IKM: bytes, salt: bytes, info: bytes, L: int, hash: str) -> bytes:
    PRK, T = hmac.digest(salt, IKM, hash), [b""]
    while sum(map(len, T)) < L:
        T.append(hmac.digest(PRK, T[-1] + info + bytes([len(T)]), hash))
    return b"".join(T)[:L]
