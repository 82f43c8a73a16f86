"""Formats of keys that ctperf does not read: recognising them, and the commands that convert them.

No message quotes the input.
"""

import re

from ..errors import InvalidInput

# A sequence of version 3 and a ContentInfo of PKCS#7. Some writers use indefinite lengths.
_LENGTH = rb"(?:[\x00-\x80]|\x81.|\x82..|\x83...|\x84....)"
_PKCS12 = re.compile(
    rb"\x30%b\x02\x01\x03\x30%b\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07" % (_LENGTH, _LENGTH),
    re.DOTALL,
)
_JWK = re.compile(r"""["']kty\\?["']\s{0,80}:""")
_JWK_PRIVATE = re.compile(r"""["']d\\?["']\s{0,80}:""")
_JWK_SET = re.compile(r"""["']keys\\?["']\s{0,80}:""")
_SSH_LINE = re.compile(
    r"\b((?:sk-)?(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-nistp\d{3})(?:-cert-v01)?(?:@openssh\.com)?)"
    r"\s{1,80}AAAA"
)
_SSH_PUBLIC = (
    "load_ssh_public_key(sys.stdin.buffer.read())"
    ".public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)"
)

_CRYPTOGRAPHY = (
    'python -c "import sys; from cryptography.hazmat.primitives.serialization import *; '
    'sys.stdout.buffer.write({})"'
)


def refuse_pkcs12(data: bytes) -> None:
    if _PKCS12.match(data):
        raise InvalidInput(
            "this is a PKCS#12 file (.p12 or .pfx). Add -pubout at the end for its public key, "
            "and -legacy after pkcs12 if it is old; convert it: "
            "openssl pkcs12 -in FILE -nocerts -nodes | openssl pkey -out KEY.pem"
        )


def refuse_text(text: str) -> None:
    """Raise InvalidInput if the text is a JWK or a key of OpenSSH."""
    if "BEGIN OPENSSH PRIVATE KEY" in text:
        raise _openssh(
            "a private key in OpenSSH's own format, which must have no passphrase",
            "load_ssh_private_key(sys.stdin.buffer.read(), None)"
            ".private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())",
        )
    if "BEGIN SSH2 PUBLIC KEY" in text:
        found = "an SSH public key in the format of RFC 4716"
        raise _openssh(found, _SSH_PUBLIC, "ssh-keygen -i -f FILE | {} > KEY.pem")
    if line := _SSH_LINE.search(text):
        if line[1] == "ssh-ed25519" or "@" in line[1]:
            found = f"an OpenSSH public key line for {line[1]}, which ssh-keygen 9.2 cannot export"
            raise _openssh(found, _SSH_PUBLIC)
        raise InvalidInput(
            "this is an OpenSSH public key line; convert it: "
            "ssh-keygen -e -m PKCS8 -f FILE > KEY.pem"
        )
    if _JWK.search(text):
        raise _jwk(private=bool(_JWK_PRIVATE.search(text)), in_set=bool(_JWK_SET.search(text)))


def _openssh(found: str, expression: str, shell: str = "{} < FILE > KEY.pem") -> InvalidInput:
    command = shell.format(_CRYPTOGRAPHY.format(expression))
    return InvalidInput(f"this is {found}; with the package cryptography, convert it: {command}")


def _jwk(*, private: bool, in_set: bool) -> InvalidInput:
    found = "a JWK set, of which the command takes key 0" if in_set else "a JWK (JSON Web Key)"
    kind, container = ("Private", "pkcs8") if private else ("Public", "spki")
    key = "JSON.parse(fs.readFileSync(0))" + (".keys[0]" if in_set else "")
    return InvalidInput(
        f"this is {found}; with Node.js, convert it: "
        f"node -p \"require('crypto').create{kind}Key("
        f"{{key: {key}, format: 'jwk'}}).export({{type: '{container}', format: 'pem'}})\" "
        "< FILE > KEY.pem"
    )
