"""PEM and DER: both ways with other software, as people paste them, and when they are wrong."""

import base64
import json
import textwrap
import traceback
from importlib.resources import files

import pytest
from cryptography.hazmat.primitives import serialization as s11n
from cryptography.hazmat.primitives.asymmetric import ec, ed448
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st

from ctperf import InvalidInput
from ctperf.crypto import ed25519, x25519

# Its base64 holds both + and /.
SEED = bytes.fromhex("fbefbeffffff") + bytes(range(100, 126))
KEY = ed25519.PrivateKey.from_bytes(SEED)
THEIRS = Ed25519PrivateKey.from_private_bytes(SEED)
PEM_, DER_ = s11n.Encoding.PEM, s11n.Encoding.DER
PKCS8, TRADITIONAL = s11n.PrivateFormat.PKCS8, s11n.PrivateFormat.TraditionalOpenSSL


def private(key, encoding, form=PKCS8):
    return key.private_bytes(encoding, form, s11n.NoEncryption())


def public(key, encoding):
    return key.public_key().public_bytes(encoding, s11n.PublicFormat.SubjectPublicKeyInfo)


def sample(name):
    return (files("cryptography_vectors") / name).read_bytes()


DER, PEM, PUBLIC_PEM = (
    private(THEIRS, DER_),
    private(THEIRS, PEM_).decode(),
    public(THEIRS, PEM_).decode(),
)
BODY = PEM.splitlines()[1]
P256 = ec.derive_private_key(5, ec.SECP256R1())
CERTIFICATE = sample("x509/ed25519/root-ed25519.pem").decode()


@pytest.mark.parametrize(
    ("module", "peer"), [(ed25519, Ed25519PrivateKey), (x25519, X25519PrivateKey)]
)
@settings(max_examples=10)
@given(seed=st.binary(min_size=32, max_size=32))
def test_files_are_those_of_cryptography(module, peer, seed):
    ours, theirs = module.PrivateKey.from_bytes(seed), peer.from_private_bytes(seed)
    assert (ours.to_der(), ours.to_pem()) == (private(theirs, DER_), private(theirs, PEM_))
    assert module.PrivateKey.from_der(private(theirs, DER_)) == ours
    assert module.PrivateKey.from_pem(private(theirs, PEM_)) == ours
    half = ours.public_key()
    assert (half.to_der(), half.to_pem()) == (public(theirs, DER_), public(theirs, PEM_))
    assert module.PublicKey.from_der(public(theirs, DER_)) == half
    assert module.PublicKey.from_pem(public(theirs, PEM_)) == half


@pytest.mark.needs("openssl")
@pytest.mark.parametrize(("module", "algorithm"), [(ed25519, "ed25519"), (x25519, "x25519")])
def test_files_are_those_of_openssl(openssl, module, algorithm):
    made = openssl(f"genpkey -algorithm {algorithm}")
    key = module.PrivateKey.from_pem(made)
    assert key.to_pem() == made
    assert module.PrivateKey.from_pem(openssl("pkey -in key -text", key=made)) == key
    assert module.PrivateKey.from_der(openssl("pkey -in key -outform DER")) == key
    assert (
        openssl("pkey -in der -inform DER -pubout", der=key.to_der()) == key.public_key().to_pem()
    )
    der = openssl("pkey -pubin -in public -outform DER", public=key.public_key().to_pem())
    assert module.PublicKey.from_der(der) == key.public_key()
    with pytest.raises(InvalidInput, match="encrypted"):
        module.PrivateKey.from_pem(openssl("pkey -in key -aes128 -passout pass:test"))


@pytest.mark.needs("openssl")
def test_openssl_signs_verifies_and_derives_with_our_keys(openssl):
    signature = openssl("pkeyutl -sign -rawin -inkey key -in text", key=KEY.to_pem(), text=b"text")
    assert signature == KEY.sign(b"text")
    command = "pkeyutl -verify -rawin -pubin -inkey key -in text -sigfile sig"
    assert b"Success" in openssl(command, key=KEY.public_key().to_pem(), sig=KEY.sign(b"text"))
    ours, peer = x25519.PrivateKey.generate(), x25519.PrivateKey.generate().public_key()
    shared = openssl(
        "pkeyutl -derive -inkey key -peerkey peer", key=ours.to_pem(), peer=peer.to_pem()
    )
    assert shared == ours.exchange(peer)


PASTES = {
    "CRLF": lambda pem: pem.replace("\n", "\r\n"),
    "CR": lambda pem: pem.replace("\n", "\r"),
    "indented": lambda pem: "key: |\n" + textwrap.indent(pem, " \t  "),
    "one line": lambda pem: pem.replace("\n", " "),
    "no line ends": lambda pem: pem.replace("\n", ""),
    "rewrapped": lambda pem: textwrap.fill(pem, 22, break_on_hyphens=False),
    "JSON": lambda pem: json.dumps({"key": pem}).replace("/", r"\/"),
    "JSON twice": lambda pem: json.dumps(json.dumps(pem.replace("\n", "\r\n"))),
    "string literals": lambda pem: ",\n".join(map(repr, pem.splitlines(keepends=True))),
    "quoted mail": lambda pem: "You wrote:\n" + textwrap.indent(pem, "> > ") + "-- \nBye",
    "commented": lambda pem: textwrap.indent(pem, "# "),
    "Markdown": lambda pem: f"BEGIN here, café:\n```pem\n{pem}```\n",
    "dashes": lambda pem: pem.replace("-----", "\u2014\u2013"),
    "odd spaces": lambda pem: pem.replace(" ", "\u00a0").replace("\n", "\u200b\n"),
    "no padding": lambda pem: pem.replace("=", ""),
    "twice": lambda pem: pem + pem,
    "bundle": lambda pem: CERTIFICATE + PEM + PUBLIC_PEM,
    "UTF-8 with a mark": lambda pem: pem.encode("utf-8-sig"),
    "UTF-16": lambda pem: pem.encode("utf-16"),
    "Windows-1252": lambda pem: f"Clé\n{pem}".encode("cp1252"),
    "UTF-16 without a mark": lambda pem: pem.encode("utf-16-le"),
    "odd spaces in UTF-8": lambda pem: pem.replace("\n", "\u200b\n").encode(),
    "dashes in UTF-8": lambda pem: pem.replace("-----", "\u2014\u2013").encode(),
    "dashes in Windows-1252": lambda pem: pem.replace("-----", "\u2014\u2013").encode("cp1252"),
    "after binary data": lambda pem: bytes(range(128, 256)) + b"\n" + pem.encode(),
    "bytearray": lambda pem: bytearray(pem.encode()),
}


@pytest.mark.parametrize("paste", PASTES)
def test_pem_as_people_paste_it(paste):
    assert ed25519.PrivateKey.from_pem(PASTES[paste](PEM)).to_bytes() == SEED
    assert ed25519.PublicKey.from_pem(PASTES[paste](PUBLIC_PEM)) == KEY.public_key()


def sequence(content):
    return bytes([0x30, len(content)]) + content


def version_2(public_key):
    attribute = sequence(b"\x06\x03\x55\x04\x03" + b"\x31\x03\x0c\x01x")
    attributes = bytes([0xA0, len(attribute)]) + attribute
    return sequence(b"\x02\x01\x01" + DER[5:] + attributes + b"\x81\x21\x00" + public_key)


def test_version_2_with_attributes_and_the_public_key():
    assert ed25519.PrivateKey.from_der(version_2(KEY.public_key().to_bytes())) == KEY


def armoured(der):
    return PEM.replace(BODY, base64.b64encode(der).decode())


def assert_silent_about_the_key(error):
    shown = "".join(traceback.format_exception(error))
    for spelling in (SEED[8:14].hex(), SEED[8:14].decode(), BODY[40:48]):
        assert spelling not in shown


REFUSED = [
    (sample("asymmetric/Ed25519/ed25519-pkcs8-enc.pem"), "is encrypted; decrypt it"),
    (armoured(sample("asymmetric/Ed25519/ed25519-pkcs8-enc.der")), "is encrypted"),
    (sample("asymmetric/Traditional_OpenSSL_Serialization/key1.pem"), "is encrypted"),
    (sample("asymmetric/X25519/x25519-pkcs8.pem"), "for X25519, not Ed25519"),
    (sample("asymmetric/PKCS8/unenc-rsa-pkcs8.pem"), "for RSA, not Ed25519"),
    (private(ed448.Ed448PrivateKey.from_private_bytes(bytes(57)), PEM_), "for Ed448"),
    (private(P256, PEM_), "for EC"),
    (private(P256, PEM_, TRADITIONAL), "holds an EC private key"),
    (armoured(private(P256, DER_, TRADITIONAL)), "this is an EC key"),
    (private(THEIRS, PEM_, s11n.PrivateFormat.OpenSSH), "OpenSSH"),
    (PUBLIC_PEM, "holds a public key"),
    (armoured(public(THEIRS, DER_)), "this is a public key"),
    (CERTIFICATE, "holds a certificate"),
    (PEM + armoured(DER[:-1] + b"!"), "2 different"),
    (PEM[:-30], "cut short"),
    (PEM.replace(BODY, BODY[:30] + "?" + BODY[31:]), "not valid base64"),
    (PEM.replace(BODY, BODY[:-4]), "damaged or cut short"),
    (armoured(b""), "damaged or cut short"),
    (armoured(DER + b"\n"), "1 more bytes"),
    (armoured(DER[:4] + b"\x02" + DER[5:]), "version"),
    (armoured(DER[:11] + b"\x7f" + DER[12:]), "an unknown algorithm"),
    (armoured(sequence(DER[2:5] + sequence(DER[7:12] + b"\x05\x00") + DER[12:])), "no parameters"),
    (armoured(sequence(DER[2:12] + b"\x04\x21\x04\x1f" + SEED[:31])), "32 bytes, not 31"),
    (armoured(sequence(DER[2:] + b"\x05\x00")), "damaged"),
    (armoured(version_2(bytes(32))), "does not match"),
    (BODY, "no line -----BEGIN PRIVATE KEY-----"),
    (DER, "from_der"),
    ("\n", "pem is empty"),
    (PEM + " " * 2**20, "too long"),
]


@pytest.mark.parametrize(("pem", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_private_key_is_refused_with_the_cause(pem, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        ed25519.PrivateKey.from_pem(pem)
    assert_silent_about_the_key(caught.value)


def test_a_public_key_is_refused_with_the_cause():
    for der, cause in [
        (DER, "this is a private key"),
        (PUBLIC_PEM.encode(), "use from_pem"),
        (sample("asymmetric/X25519/x25519-pub.der"), "for X25519"),
        (
            sample("asymmetric/Ed25519/ed25519-pub-non-zero-unused-bits.der"),
            "whole number of bytes",
        ),
        (public(THEIRS, DER_)[:-32] + bytes([2] + [0] * 31), "encoding of a point"),
        (bytes(2**17), "too long"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            ed25519.PublicKey.from_der(der)


def test_a_path_is_not_a_key(tmp_path):
    with pytest.raises(TypeError, match="not its path"):
        ed25519.PrivateKey.from_pem(tmp_path / "key.pem")


@pytest.mark.parametrize(
    ("kind", "der"),
    [(ed25519.PrivateKey, DER), (ed25519.PublicKey, public(THEIRS, DER_))],
    ids=["private", "public"],
)
def test_no_damage_to_the_frame_yields_another_key_or_another_error(kind, der):
    frame = range(len(der) - 32)
    damaged = [der[:n] for n in range(len(der))] + [der[:i] + der[i + 1 :] for i in frame]
    for i in frame:
        damaged += [
            der[:i] + bytes([byte]) + der[i + skip :] for byte in range(256) for skip in (0, 1)
        ]
    errors = []
    for data in damaged:
        try:
            assert kind.from_der(data).to_der() == der, data.hex()
        except InvalidInput as error:
            errors.append(error)
    for error in {str(error): error for error in errors}.values():
        assert_silent_about_the_key(error)
