"""RSA signatures in the symbols of RFC 8017: the primitives, PSS and PKCS#1 v1.5."""

import hashlib
from typing import NamedTuple

from ._sage import ZZ, Element


class Failure(Exception):
    """An error that a specification defines, with the specification's own message."""


class PublicKey(NamedTuple):
    n: Element
    e: Element

    @property
    def bits(self) -> int:
        return int(self.n).bit_length()

    @property
    def k(self) -> int:
        return (self.bits + 7) // 8


class PrivateKey(NamedTuple):
    p: Element
    q: Element
    e: Element = 65537

    @property
    def n(self) -> Element:
        return ZZ(self.p) * self.q

    @property
    def phi(self) -> Element:
        return ZZ(self.p - 1) * (self.q - 1)

    @property
    def d(self) -> Element:
        return ZZ(self.e).inverse_mod(self.phi)

    @property
    def public(self) -> PublicKey:
        return PublicKey(self.n, ZZ(self.e))


def I2OSP(x: Element, length: int) -> bytes:
    return int(x).to_bytes(length, "big")


def OS2IP(octets: bytes) -> Element:
    return ZZ(int.from_bytes(octets, "big"))


def RSASP1(sk: PrivateKey, m: Element) -> Element:
    """Sign with one exponentiation modulo n, independently of the library's CRT."""
    if not 0 <= m < sk.n:
        raise Failure("message representative out of range")
    return ZZ(m).powermod(sk.d, sk.n)


def RSAVP1(pk: PublicKey, s: Element) -> Element:
    if not 0 <= s < pk.n:
        raise Failure("signature representative out of range")
    return ZZ(s).powermod(pk.e, pk.n)


def Hash(name: str, data: bytes) -> bytes:
    return hashlib.new(name, data).digest()


def MGF1(hash: str, seed: bytes, length: int) -> bytes:
    T = b""
    while len(T) < length:
        T += Hash(hash, seed + I2OSP(len(T) // hashlib.new(hash).digest_size, 4))
    return T[:length]


def mask(DB: bytes, H: bytes, emBits: int, hash: str) -> bytes:
    """Put the mask on or take it off, and clear the bits of the encoding from emBits up."""
    masked = bytes(a ^ b for a, b in zip(DB, MGF1(hash, H, len(DB)), strict=True))
    return bytes([masked[0] & (0xFF >> (-emBits % 8))]) + masked[1:]


def pss_encode(M: bytes, emBits: int, hash: str, salt: bytes, mask_hash: str = "") -> bytes:
    """EMSA-PSS-ENCODE, section 9.1.1."""
    mHash, emLen = Hash(hash, M), (emBits + 7) // 8
    if emLen < len(mHash) + len(salt) + 2:
        raise Failure("encoding error")
    H = Hash(hash, bytes(8) + mHash + salt)
    DB = bytes(emLen - len(salt) - len(H) - 2) + b"\x01" + salt
    return mask(DB, H, emBits, mask_hash or hash) + H + b"\xbc"


def pss_is_consistent(
    M: bytes, EM: bytes, emBits: int, hash: str, sLen: int, mask_hash: str = ""
) -> bool:
    """EMSA-PSS-VERIFY, section 9.1.2. It parses, where the library encodes again."""
    mHash = Hash(hash, M)
    hLen = len(mHash)
    if len(EM) < hLen + sLen + 2 or EM[-1] != 0xBC or OS2IP(EM) >> emBits:
        return False
    H = EM[-hLen - 1 : -1]
    DB = mask(EM[: -hLen - 1], H, emBits, mask_hash or hash)
    padding, salt = DB[: len(DB) - sLen], DB[len(DB) - sLen :]
    return OS2IP(padding) == 1 and Hash(hash, bytes(8) + mHash + salt) == H


def sign_encoding(sk: PrivateKey, EM: bytes) -> bytes:
    return I2OSP(RSASP1(sk, OS2IP(EM)), sk.public.k)


def pss_sign(sk: PrivateKey, M: bytes, hash: str, salt: bytes, mask_hash: str = "") -> bytes:
    return sign_encoding(sk, pss_encode(M, sk.public.bits - 1, hash, salt, mask_hash))


def pss_verify(
    pk: PublicKey, M: bytes, S: bytes, hash: str, sLen: int, mask_hash: str = ""
) -> bool:
    if len(S) != pk.k or OS2IP(S) >= pk.n:
        return False
    m, emBits = RSAVP1(pk, OS2IP(S)), pk.bits - 1
    emLen = (emBits + 7) // 8
    return m < 256**emLen and pss_is_consistent(M, I2OSP(m, emLen), emBits, hash, sLen, mask_hash)


# What precedes the digest in a DigestInfo: section 9.2, note 1.
DIGEST_INFO = {
    "sha1": "3021300906052b0e03021a05000414",
    "sha224": "302d300d06096086480165030402040500041c",
    "sha256": "3031300d060960864801650304020105000420",
    "sha384": "3041300d060960864801650304020205000430",
    "sha512": "3051300d060960864801650304020305000440",
    "sha512_224": "302d300d06096086480165030402050500041c",
    "sha512_256": "3031300d060960864801650304020605000420",
    "sha3_224": "302d300d06096086480165030402070500041c",
    "sha3_256": "3031300d060960864801650304020805000420",
    "sha3_384": "3041300d060960864801650304020905000430",
    "sha3_512": "3051300d060960864801650304020a05000440",
}


def pkcs1_encode(M: bytes, emLen: int, hash: str) -> bytes:
    """EMSA-PKCS1-v1_5-ENCODE, section 9.2."""
    T = bytes.fromhex(DIGEST_INFO[hash]) + Hash(hash, M)
    if emLen < len(T) + 11:
        raise Failure("intended encoded message length too short")
    return b"\x00\x01" + b"\xff" * (emLen - len(T) - 3) + b"\x00" + T


def pkcs1_sign(sk: PrivateKey, M: bytes, hash: str) -> bytes:
    return sign_encoding(sk, pkcs1_encode(M, sk.public.k, hash))


def pkcs1_verify(pk: PublicKey, M: bytes, S: bytes, hash: str) -> bool:
    if len(S) != pk.k or OS2IP(S) >= pk.n:
        return False
    return I2OSP(RSAVP1(pk, OS2IP(S)), pk.k) == pkcs1_encode(M, pk.k, hash)
