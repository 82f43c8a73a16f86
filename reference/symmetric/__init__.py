"""Hashes, ciphers and a MAC, as their specifications state them, with every constant derived."""

from . import aes, salsa20, sha2, sha3, umac

__all__ = ["HASHES", "aes", "digest", "salsa20", "sha2", "sha3", "umac"]

HASHES = (*sha2.NAMES, *sha3.NAMES)


def digest(name: str, message: bytes, length: int | None = None) -> bytes:
    """Hash a message with a function named as in hashlib. Only SHAKE takes a length."""
    return sha2.digest(name, message) if name in sha2.NAMES else sha3.digest(name, message, length)
