"""Vectors of both blind protocols, in all four variants: issuance, and what must be refused."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from .. import blind_rsa, pbrsa, rsa
from .._sage import ZZ, Element
from ..blind_rsa import HASH, Variant
from ..rsa import I2OSP, OS2IP, Failure, PrivateKey, PublicKey
from .inputs import Cases, Stream, Suite
from .rsa import beyond_the_top, key_fields, malformed_pss, shortest
from .rsa_primes import ORDINARY, SAFE

# The first message number whose signature starts with a zero byte, for each key and variant.
# The search takes 200 signatures on average, so its results are inputs.
SHORT_SIGNATURE = {
    "blind_rsa": ((265, 17, 20, 273), (107, 215, 271, 246)),
    "pbrsa": ((185, 23, 65, 533), (66, 277, 28, 583)),
}


def suites() -> dict[str, Suite]:
    plain = [PrivateKey(*ORDINARY[bits]) for bits in (1024, 2048)]
    safe = [pbrsa.key(*SAFE[bits]) for bits in (1024, 2048)]
    return {
        "blind_rsa": _suite("blind_rsa", plain, blind_rsa.VARIANTS),
        "pbrsa": {**_suite("pbrsa", safe, pbrsa.VARIANTS), "reject_key": _rejected_keys()},
    }


def _suite(protocol: str, keys: list[PrivateKey], variants: dict[str, Variant]) -> Suite:
    issuers = [
        _Issuer(protocol, index, sk, name, variant, short)
        for index, sk in enumerate(keys)
        for (name, variant), short in zip(
            variants.items(), SHORT_SIGNATURE[protocol][index], strict=True
        )
    ]
    # Refusals hardly depend on the size, so the larger key has them in one variant.
    strict = issuers[: len(variants) + 1]
    return {
        "keys": map(key_fields, keys),
        "issue": (case for issuer in issuers for case in issuer.issuances()),
        "reject_blind": (case for issuer in strict[:1] for case in issuer.rejected_blinds()),
        "reject_sign": (case for issuer in strict[::4] for case in issuer.rejected_requests()),
        "reject_finalize": (case for issuer in strict[::4] for case in issuer.rejected_answers()),
        "verify": (case for issuer in strict for case in issuer.verifications()),
    }


def _error(step: Callable[..., object], *arguments: Any) -> str:
    try:
        step(*arguments)
    except Failure as failure:
        return str(failure)
    raise AssertionError("the model accepts what was meant to fail")


def _rejected_keys() -> Cases:
    safe, ordinary = SAFE[1024], ORDINARY[1024]
    for p, q in ((ordinary[0], safe[1]), (safe[0], ordinary[1]), (safe[0], safe[0]), SAFE[1536]):
        yield {"p": shortest(p), "q": shortest(q), "error": _error(pbrsa.key, p, q)}


@dataclass
class _Issuer:
    """One key and one variant. RFC 9474 is treated as the draft without derivation or framing."""

    protocol: str
    index: int
    base: PrivateKey
    name: str
    variant: Variant
    short_signature: int

    def __post_init__(self) -> None:
        stream = self.stream("client")
        self.n, self.k = self.base.n, self.base.public.k
        self.prefix, self.salt = map(stream.take, self.variant[::-1])
        self.r = ZZ(stream.below(int(self.n)))
        self.info = b"tier=gold" if self.protocol == "pbrsa" else b""

    def stream(self, purpose: str) -> Stream:
        return Stream(f"{self.protocol}/{purpose}/{self.index}/{self.name}")

    def key(self, info: bytes) -> PrivateKey:
        return pbrsa.derive_key_pair(self.base, info) if self.protocol == "pbrsa" else self.base

    def signed(self, msg: bytes, info: bytes, prefix: bytes | None = None) -> bytes:
        input_msg = (self.prefix if prefix is None else prefix) + msg
        return pbrsa.frame(input_msg, info) if self.protocol == "pbrsa" else input_msg

    def encoding(self, msg: bytes, info: bytes) -> bytes:
        return rsa.pss_encode(self.signed(msg, info), 8 * self.k - 1, HASH, self.salt)

    def signature(self, msg: bytes, info: bytes) -> bytes:
        return rsa.sign_encoding(self.key(info), self.encoding(msg, info))

    def case(self, note: str, info: bytes, **fields: Any) -> dict[str, Any]:
        metadata = {"info": info} if self.protocol == "pbrsa" else {}
        return {"note": note, "variant": self.name, "key": self.index, **metadata, **fields}

    def client(self, msg: bytes, r: Element) -> dict[str, bytes]:
        return {"msg": msg, "msg_prefix": self.prefix, "salt": self.salt, "r": I2OSP(r, self.k)}

    def issue(self, note: str, msg: bytes, info: bytes, r: Element) -> dict[str, Any]:
        sk, signed = self.key(info), self.signed(msg, info)
        blind_msg, inv, encoded_msg = blind_rsa.blind(sk.public, signed, self.salt, r)
        blind_sig = blind_rsa.blind_sign(sk, blind_msg)
        return self.case(
            note,
            info,
            **self.client(msg, r),
            **({"eprime": I2OSP(sk.e, self.k // 2)} if self.protocol == "pbrsa" else {}),
            encoded_msg=encoded_msg,
            inv=I2OSP(inv, self.k),
            blind_msg=blind_msg,
            blind_sig=blind_sig,
            sig=blind_rsa.finalize(self.variant, sk.public, signed, blind_sig, inv),
        )

    def issuances(self) -> Cases:
        stream, n, info = self.stream("issue"), self.n, self.info

        def short() -> Element:
            return OS2IP(stream.take(self.k - 9))

        def messages(start: int) -> Iterator[bytes]:
            return (b"message %d" % number for number in count(start))

        yield self.issue("ordinary", stream.take(32), info, self.r)
        yield self.issue("empty inputs; leading zeros in inv", b"", b"", short().inverse_mod(n))
        long_info = stream.take(300) if info else b""
        yield self.issue("long inputs; leading zeros in r", stream.take(300), long_info, short())

        # The blind is free, so it can be solved for: blind_sig = sig r, and blind_msg its power.
        msg = next(m for m in messages(self.short_signature) if self.signature(m, info)[0] == 0)
        r = rsa.RSASP1(self.key(info), short()) * OS2IP(self.signature(msg, info)).inverse_mod(n)
        yield self.issue("leading zeros in sig and blind_msg", msg, info, r % n)

        note = "leading zeros in encoded_msg and blind_sig"
        if info:
            info = next(m for m in messages(0) if self.key(m).e < 256 ** (self.k // 2 - 1))
            note = "leading zeros in eprime, encoded_msg and blind_sig"
        msg = next(m for m in messages(0) if self.encoding(m, info)[0] == 0)
        r = short() * OS2IP(self.signature(msg, info)).inverse_mod(n)
        yield self.issue(note, msg, info, r % n)

    def rejected_blinds(self) -> Cases:
        """Yield cases that blinding must refuse. Each has its own n, as one is no valid key."""
        info = self.info

        def attempt(n: Element, msg: bytes, r: Element) -> dict[str, Any]:
            pk = PublicKey(n, self.base.e)
            pk = pbrsa.derive_public_key(pk, info) if info else pk
            error = _error(blind_rsa.blind, pk, self.signed(msg, info), self.salt, r)
            note = "r is p" if n == self.n else "n shares a factor with the encoding"
            case = self.case(note, info, n=I2OSP(n, self.k), **self.client(msg, r), error=error)
            del case["key"]
            return case

        yield attempt(self.n, b"message", self.base.p)
        # A modulus with a small factor would not load, so it takes the encoding's large ones.
        small = ZZ(2**17).factorial()
        for msg in (b"%d" % number for number in count()):
            encoding = OS2IP(self.encoding(msg, info))
            shared = encoding // encoding.gcd(small)
            if encoding // shared > 2**20:
                yield attempt(shared * (self.n // shared).next_prime(), msg, 2)
                break

    def rejected_requests(self) -> Cases:
        for note, blind_msg in (
            ("the modulus", I2OSP(self.n, self.k)),
            ("all ones", b"\xff" * self.k),
            ("a byte short", I2OSP(2, self.k - 1)),
            ("a zero in front", I2OSP(2, self.k + 1)),
        ):
            error = _error(blind_rsa.blind_sign, self.key(self.info), blind_msg)
            yield self.case(note, self.info, blind_msg=blind_msg, error=error)

    def rejected_answers(self) -> Cases:
        msg, info, pk = b"message", self.info, self.key(self.info).public
        signed = self.signed(msg, info)
        blind_msg, inv, _ = blind_rsa.blind(pk, signed, self.salt, self.r)
        honest = blind_rsa.blind_sign(self.key(info), blind_msg)
        answers = {
            "a byte short": honest[1:],
            "a zero in front": b"\0" + honest,
            "a bit changed": honest[:-1] + bytes([honest[-1] ^ 1]),
            "zero": bytes(self.k),
        }
        if info:
            answers["signed for other info"] = blind_rsa.blind_sign(self.key(b"other"), blind_msg)
        for note, answer in answers.items():
            error = _error(blind_rsa.finalize, self.variant, pk, signed, answer, inv)
            yield self.case(note, info, **self.client(msg, self.r), blind_sig=answer, error=error)

    def verifications(self) -> Cases:
        msg, info, sk = b"message", self.info, self.key(self.info)
        signed, honest = self.signed(msg, info), self.signature(msg, info)

        def verdict(
            note: str, sig: bytes, msg: bytes = msg, info: bytes = info, prefix: bytes = self.prefix
        ) -> dict[str, Any]:
            text = self.signed(msg, info, prefix)
            valid = blind_rsa.verify(self.variant, self.key(info).public, text, sig)
            return self.case(note, info, msg=msg, msg_prefix=prefix, sig=sig, valid=valid)

        yield verdict("honest", honest)
        yield verdict("another message", honest, msg + b"\0")
        if self.prefix:
            yield verdict("another prefix", honest, prefix=bytes(32))
        other_salt = bytes(48 - len(self.salt))
        yield verdict("salt of the other variant", rsa.pss_sign(sk, signed, HASH, other_salt))
        for note, sig in malformed_pss(sk, signed, HASH, self.salt):
            yield verdict(note, sig)
        for other in (b"%d" % number for number in count()):
            if len(found := beyond_the_top(sk, self.signed(other, info), HASH, self.salt)) == 2:
                yield from (verdict(note, sig, other) for note, sig in found.items())
                break
        if info:
            yield verdict("other info", honest, info=b"tier=iron")
            yield verdict("empty info", honest, info=b"")
            for note, key, text in (
                ("obsolete exponent e times eprime", sk._replace(e=sk.e * self.base.e), signed),
                ("exponent e", self.base, signed),
                ("not framed", sk, self.prefix + msg),
            ):
                yield verdict(note, rsa.pss_sign(key, text, HASH, self.salt))
