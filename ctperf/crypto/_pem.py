"""Reads and writes PEM (RFC 7468). The reader tolerates damage from mail, chat and config files."""

import base64
import binascii
import os
import re
import textwrap
from collections.abc import Iterator

from .._text import decode
from ..errors import InvalidInput
from . import _foreign
from ._memory import Buffer, view

MAX_LENGTH = 1 << 20

# Word processors turn runs of hyphens into dashes, and line wrapping may split a label.
_DASH = r"[-\u2010-\u2015\u2212]"
_BOUNDARY = re.compile(rf"{_DASH} ?(BEGIN|END)((?:\s{{1,80}}[A-Z0-9]{{1,20}}){{1,5}}) ?{_DASH}")
_ESCAPED_SPACE = re.compile(r"\\{1,4}[nrt]")
# Spaces, dashes, quoting of mail and strings, comment signs, and invisible marks in any encoding.
_NOISE = re.compile(r"""[-\s>#"'`,\\\x80-\U0010ffff]""")
_OTHER_CONTENTS = {
    "RSA PRIVATE KEY": "an RSA private key",
    "RSA PUBLIC KEY": "an RSA public key",
    "EC PRIVATE KEY": "an EC private key",
    "DSA PRIVATE KEY": "a DSA private key",
    "PRIVATE KEY": "a private key",
    "PUBLIC KEY": "a public key",
    "CERTIFICATE": "a certificate",
}


def encrypted() -> InvalidInput:
    return InvalidInput("the key is encrypted; decrypt it first: openssl pkey -in FILE -out PLAIN")


def armour(label: str, der: bytes) -> bytes:
    lines = textwrap.wrap(base64.b64encode(der).decode(), 64)
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()


def unarmour(label: str, pem: str | Buffer, *, family: str | None = None) -> bytes:
    """Return the content of the one block with this label. Other blocks and text are skipped.

    With a family such as "RSA", the older label that starts with it counts too.
    """
    text = _unescaped(pem)
    if not text.strip():
        raise InvalidInput("pem is empty")
    blocks = list(_blocks(text))
    labels = (label, f"{family} {label}") if family else (label,)
    wanted = [(found, body) for found, body in blocks if found in labels]
    if not wanted:
        _foreign.refuse_text(text)
        raise _absent(label, blocks)
    contents = {_decode(*block) for block in wanted}
    if len(contents) > 1:
        raise InvalidInput(f"pem holds {len(contents)} different {label} blocks; pass just one")
    return contents.pop()


def has(label: str, pem: str | Buffer) -> bool:
    return any(found == label for found, _ in _blocks(_unescaped(pem)))


def _unescaped(pem: str | Buffer) -> str:
    return _ESCAPED_SPACE.sub("\n", _as_text(pem))


def _as_text(pem: str | Buffer) -> str:
    if isinstance(pem, os.PathLike):
        raise TypeError("pem must be the content of a file, not its path")
    data = pem if isinstance(pem, str) else view("pem", pem)
    if (len(data) if isinstance(data, str) else data.nbytes) > MAX_LENGTH:
        raise InvalidInput(f"pem is longer than {MAX_LENGTH} characters: too long for a key")
    if isinstance(data, str):
        return data
    _foreign.refuse_pkcs12(raw := data.tobytes())
    return decode(raw)


def _blocks(text: str) -> Iterator[tuple[str, str | None]]:
    """Yield each label with its body, or with None if its END line is missing."""
    marks = [(mark[1], " ".join(mark[2].split()), mark) for mark in _BOUNDARY.finditer(text)]
    for index, (side, label, mark) in enumerate(marks):
        if side == "BEGIN":
            following = marks[index + 1 : index + 2]
            ends = [end for *which, end in following if which == ["END", label]]
            yield label, text[mark.end() : ends[0].start()] if ends else None


def _is_encrypted(label: str, body: str | None) -> bool:
    return label == "ENCRYPTED PRIVATE KEY" or "4,ENCRYPTED" in (body or "")


def _decode(label: str, body: str | None) -> bytes:
    if body is None:
        raise InvalidInput(f"pem is cut short: the line -----END {label}----- is missing")
    if _is_encrypted(label, body):
        raise encrypted()
    # JSON may write a slash as \/, which is covered by dropping the backslash.
    digits = _NOISE.sub("", body).rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except (binascii.Error, ValueError):
        raise InvalidInput(f"pem is damaged: its {label} block is not valid base64") from None


def _absent(wanted: str, blocks: list[tuple[str, str | None]]) -> InvalidInput:
    if not blocks:
        return InvalidInput(
            f"pem has no line -----BEGIN {wanted}-----; pass the content of a PEM file, "
            "or use from_der() for a binary one"
        )
    if wanted == "PRIVATE KEY" and any(_is_encrypted(*block) for block in blocks):
        return encrypted()
    label = next((label for label, _ in blocks if label.endswith("KEY")), blocks[0][0])
    found = _OTHER_CONTENTS.get(label, f"a block labelled {label}")
    return InvalidInput(f"pem holds {found}, not a {wanted} block")
