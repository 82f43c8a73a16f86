"""PKCS#12, JWK and OpenSSH: each is refused by name, with a command that does convert it."""

import base64
import json
import shlex
import subprocess
import sys
from functools import cache

import pytest
from cryptography.hazmat.primitives import serialization as s11n
from cryptography.hazmat.primitives.serialization import pkcs12

from ctperf import InvalidInput
from ctperf.crypto import dsa, ecdsa, ed25519, rsa, x25519
from support.rsa import key as rsa_key

KEYS = {
    "RSA": rsa_key(),
    "ECDSA": ecdsa.PrivateKey.from_bytes("P-256", bytes(range(32))),
    "Ed25519": ed25519.PrivateKey.from_bytes(bytes(range(32))),
}
PLAIN = s11n.NoEncryption()


@cache
def theirs(name):
    return s11n.load_der_private_key(KEYS[name].to_der(), None, unsafe_skip_rsa_key_validation=True)


def p12(name):
    return pkcs12.serialize_key_and_certificates(b"key", theirs(name), None, None, PLAIN)


def ssh_private(name):
    return theirs(name).private_bytes(s11n.Encoding.PEM, s11n.PrivateFormat.OpenSSH, PLAIN)


def ssh_line(name):
    line = theirs(name).public_key().public_bytes(s11n.Encoding.OpenSSH, s11n.PublicFormat.OpenSSH)
    return line + b" me@example\n"


def ssh_certificate(name):
    builder = s11n.SSHCertificateBuilder().public_key(theirs(name).public_key())
    builder = builder.type(s11n.SSHCertificateType.USER).valid_for_all_principals()
    return builder.valid_after(0).valid_before(1).sign(theirs("Ed25519")).public_bytes()


def rfc4716(name):
    body = base64.encodebytes(base64.b64decode(ssh_line(name).split()[1]))
    return b"---- BEGIN SSH2 PUBLIC KEY ----\n%b---- END SSH2 PUBLIC KEY ----\n" % body


def jwk_fields(name):
    """Return the members of the public key, and those that a private key adds."""
    key = KEYS[name]
    if name == "Ed25519":
        x = key.public_key().to_bytes()
        return {"kty": "OKP", "crv": name, "x": x}, {"d": key.to_bytes()}
    if name == "ECDSA":
        x, y = (n.to_bytes(32) for n in key.public_key().xy())
        return {"kty": "EC", "crv": "P-256", "x": x, "y": y}, {"d": key.to_bytes()}
    k = theirs(name).private_numbers()
    private = {"d": k.d, "p": k.p, "q": k.q, "dp": k.dmp1, "dq": k.dmq1, "qi": k.iqmp}
    public = {"kty": "RSA", "n": k.public_numbers.n.to_bytes(256), "e": b"\1\0\1"}
    return public, {field: n.to_bytes(-(-n.bit_length() // 8)) for field, n in private.items()}


def as_json(value):
    def base64url(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    return json.dumps(value, default=base64url, indent=2).encode()


FORMS = {
    "PKCS#12": (p12, True),
    "private key in OpenSSH": (ssh_private, True),
    "OpenSSH public key line": (ssh_line, False),
    "cert-v01@openssh.com": (ssh_certificate, False),
    "RFC 4716": (rfc4716, False),
    "JWK": (lambda name: as_json(jwk_fields(name)[0]), False),
    "JSON Web Key": (lambda name: as_json(dict.__or__(*jwk_fields(name))), True),
    "JWK set": (lambda name: as_json({"keys": [jwk_fields(name)[0]]}), False),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("module", [rsa, ecdsa, dsa, ed25519, x25519], ids=lambda m: m.__name__)
def test_every_reader_names_the_form(module, form):
    file = FORMS[form][0]("ECDSA")
    for kind in (module.PrivateKey, module.PublicKey):
        for read in (kind.from_pem, kind.from_der):
            with pytest.raises(InvalidInput, match=f"{form}.* convert it: "):
                read(file)


@pytest.mark.needs("openssl", "ssh-keygen", "node")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", KEYS)
def test_the_command_converts_it(tmp_path, name, form):
    write, private = FORMS[form]
    key = KEYS[name] if private else KEYS[name].public_key()
    (tmp_path / "FILE").write_bytes(file := write(name))
    with pytest.raises(InvalidInput) as caught:
        key.from_pem(file)
    command = str(caught.value).partition("convert it: ")[2]
    command = command.replace("python -c", f"{shlex.quote(sys.executable)} -c")
    command = command.replace("pkcs12", "pkcs12 -passin pass:")  # or it asks at the terminal
    subprocess.run(command, shell=True, check=True, cwd=tmp_path)
    assert key.from_pem((tmp_path / "KEY.pem").read_bytes()) == key


def test_text_as_it_is_saved():
    line, jwk = ssh_line("RSA").decode(), FORMS["JWK"][0]("RSA").decode()
    for text, form in (
        (f'# mine\r\nno-pty,from="10.0.0.1" {line}', "OpenSSH"),
        (line.encode("utf-16"), "OpenSSH"),
        (jwk.encode("utf-8-sig"), "JWK"),
        (json.dumps(jwk), "JWK"),
        (repr(json.loads(jwk)), "JWK"),
    ):
        with pytest.raises(InvalidInput, match=form):
            rsa.PublicKey.from_pem(text)
    public = KEYS["RSA"].public_key()
    assert rsa.PublicKey.from_pem(line + jwk + public.to_pem().decode()) == public


def test_a_security_key_line_is_named_and_converted(tmp_path):
    kind, key = b"sk-ssh-ed25519@openssh.com", KEYS["Ed25519"].public_key()
    blob = b"".join(len(part).to_bytes(4) + part for part in (kind, key.to_bytes(), b"ssh:"))
    (tmp_path / "FILE").write_bytes(line := kind + b" " + base64.b64encode(blob))
    with pytest.raises(InvalidInput, match=kind.decode()) as caught:
        key.from_pem(line)
    command = str(caught.value).partition("convert it: python")[2]
    subprocess.run(shlex.quote(sys.executable) + command, shell=True, check=True, cwd=tmp_path)
    assert key.from_pem((tmp_path / "KEY.pem").read_bytes()) == key
