"""BLS signatures: the published vectors, py_ecc, and what each scheme must refuse."""

import json
import pickle

import pytest

from ctperf import InvalidInput, InvalidSignature
from ctperf.crypto import bls, curves
from support import published
from support.curve_objects import built

SUITES = [{"scheme": s, "keys": k} for s in ("pop", "basic", "aug") for k in ("G1", "G2")]
MESSAGES = [b"", b"second", b"third"]
every_suite = pytest.mark.parametrize("suite", SUITES, ids=lambda suite: "-".join(suite.values()))


@pytest.fixture(autouse=True)
def curve():
    return built("BLS12-381")


def ethereum(operation):
    def decode(value):
        if isinstance(value, dict):
            return {key: decode(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(decode, value))
        return bytes.fromhex(value.removeprefix("0x")) if isinstance(value, str) else value

    cases = json.loads(published(f"pairing/bls_signatures/ethereum_{operation}.json").read_text())
    assert cases
    return [(case["name"], decode(case["input"]), decode(case["output"])) for case in cases]


def keys_of(case):
    """The vectors take each proof of possession as checked."""
    return [bls.PublicKey.from_bytes(key, possession_verified=True) for key in case["pubkeys"]]


MAKERS = {
    "sign": lambda c: bls.PrivateKey.from_bytes(c["privkey"]).sign(c["message"]),
    "aggregate": bls.aggregate,
}
CHECKERS = {
    "verify": lambda c: bls.PublicKey.from_bytes(c["pubkey"]).verify(c["signature"], c["message"]),
    "aggregate_verify": lambda c: bls.verify_aggregate(keys_of(c), c["signature"], c["messages"]),
    "fast_aggregate_verify": lambda c: bls.aggregate_keys(keys_of(c)).verify(
        c["signature"], c["message"]
    ),
    "batch_verify": lambda c: bls.verify_batch(keys_of(c), c["signatures"], c["messages"]),
    "deserialization_G1": lambda c: curves.get("BLS12-381").G1.from_bytes(c["pubkey"]),
    "deserialization_G2": lambda c: bls.aggregate([bytes([0xC0]) + bytes(95), c["signature"]]),
}


@pytest.mark.parametrize("operation", MAKERS)
def test_published_results(operation):
    for name, case, expected in ethereum(operation):
        try:
            found = MAKERS[operation](case)
        except InvalidInput:
            found = None
        assert found == expected, name


@pytest.mark.parametrize("operation", CHECKERS)
def test_published_verdicts(operation):
    for name, case, expected in ethereum(operation):
        try:
            CHECKERS[operation](case)
        except (InvalidInput, InvalidSignature):
            assert not expected, name
        else:
            assert expected, name


def test_published_hashes(curve):
    cases = json.loads(published("pairing/bls_signatures/ethereum_hash_to_G2.json").read_text())
    for case in cases:
        dst = b"QUUX-V01-CS02-with-BLS12381G2_XMD:SHA-256_SSWU_RO_"
        expected = (tuple(int(c, 16) for c in case["output"][key].split(",")) for key in "xy")
        assert curve.G2.hash(case["input"]["msg"].encode(), dst=dst).xy() == tuple(expected)


@pytest.mark.parametrize(("signatures", "keys"), [("g1", "G2"), ("g2", "G1")])
def test_published_basic_scheme(signatures, keys):
    lines = published(f"pairing/bls_signatures/sig_{signatures}_basic_P256.txt").read_text()
    rows = [list(map(bytes.fromhex, line.split())) for line in lines.splitlines()]
    assert len(rows) == 60
    for message, seed, signature in rows:
        key = bls.PrivateKey.from_seed(
            seed, salt=b"BLS-SIG-KEYGEN-SALT-", scheme="basic", keys=keys
        )
        assert key.sign(message) == signature
        key.public_key().verify(signature, message)


@pytest.mark.deep
def test_py_ecc_agrees():
    from py_ecc.bls import G2Basic, G2MessageAugmentation, G2ProofOfPossession

    seed, info = bytes(range(40)), b"info"
    secret = G2Basic.KeyGen(seed, info)
    oracles = {"basic": G2Basic, "aug": G2MessageAugmentation, "pop": G2ProofOfPossession}
    for scheme, oracle in oracles.items():
        key = bls.PrivateKey.from_seed(bytearray(seed), info=info, scheme=scheme)
        assert key.to_bytes() == secret.to_bytes(32)
        assert key.public_key().to_bytes() == oracle.SkToPk(secret)
        assert key.sign(b"message") == oracle.Sign(secret, b"message")
    assert key.prove_possession() == G2ProofOfPossession.PopProve(secret)


@pytest.mark.parametrize(("scheme", "tag"), [("pop", "POP"), ("aug", "AUG")])
def test_sage_agrees_where_nothing_is_published(scheme, tag):
    from ctperf.reference.pairing.bls import Scheme

    model, key = (
        Scheme(tag, "G1"),
        bls.PrivateKey.from_bytes(bytes(31) + b"\7", scheme=scheme, keys="G2"),
    )
    assert key.sign(b"message") == model.sign(7, b"message")
    if scheme == "pop":
        assert key.prove_possession() == model.prove(7)


def signed(suite, messages=MESSAGES):
    keys = [bls.PrivateKey.from_seed(bytes([n]) * 32, **suite) for n in range(len(messages))]
    signatures = [key.sign(message) for key, message in zip(keys, messages, strict=True)]
    return [key.public_key() for key in keys], signatures


@every_suite
def test_aggregates(suite):
    keys, signatures = signed(suite)
    total = bls.aggregate([bls.aggregate(signatures[:2]), signatures[2]])
    assert bls.verify_aggregate(keys, total, MESSAGES) is None
    with pytest.raises(InvalidSignature, match="not valid"):
        bls.verify_aggregate(keys[::-1], total, MESSAGES)
    with pytest.raises(InvalidInput, match="messages ends after 2"):
        bls.verify_aggregate(keys, total, MESSAGES[:2])

    same = [b"same"] * 3
    total = bls.aggregate(signed(suite, same)[1])
    if suite["scheme"] == "basic":
        with pytest.raises(InvalidSignature, match=r"messages\[1\] is repeated"):
            bls.verify_aggregate(keys, total, same)
    else:
        bls.verify_aggregate(keys, total, same)
    if suite["scheme"] == "pop":
        bls.aggregate_keys(keys).verify(total, b"same")
    else:
        with pytest.raises(InvalidInput, match="needs the scheme 'pop'"):
            bls.aggregate_keys(keys)


@every_suite
def test_batches(suite):
    keys, signatures = signed(suite)
    assert bls.verify_batch(keys, signatures, MESSAGES) is None
    assert bls.verify_batch([], [], []) is None
    # Their sum is still right, so only the weights can tell.
    swapped = [signatures[0], signatures[2], signatures[1]]
    with pytest.raises(InvalidSignature, match=r"signatures\[1\] is not valid"):
        bls.verify_batch(keys, swapped, MESSAGES)
    with pytest.raises(InvalidSignature, match=r"signatures\[2\] must be"):
        bls.verify_batch(keys, [*signatures[:2], b""], MESSAGES)


@pytest.mark.parametrize("keys", ["G1", "G2"])
def test_a_proof_is_no_signature(keys):
    key, other = (bls.PrivateKey.generate(keys=keys) for _ in range(2))
    public = key.public_key()
    assert public.verify_possession(key.prove_possession()) is None
    for wrong in (other.prove_possession(), key.sign(public.to_bytes())):
        with pytest.raises(InvalidSignature, match="proof of possession"):
            public.verify_possession(wrong)


@pytest.mark.parametrize("keys", ["G1", "G2"])
def test_a_rogue_key_cannot_sign_for_another(curve, keys):
    group = getattr(curve, keys)
    victim, forger, third = (bls.PrivateKey.generate(keys=keys) for _ in range(3))
    honest = victim.public_key()
    point = group.from_bytes(forger.public_key().to_bytes()) - group.from_bytes(honest.to_bytes())
    rogue, forgery = bls.PublicKey.from_bytes(point.to_bytes(), keys=keys), forger.sign(b"yes")
    with pytest.raises(InvalidSignature, match="not valid"):
        rogue.verify_possession(forger.prove_possession())

    total = bls.aggregate([forgery, third.sign(b"no")])
    for index, (first, last) in enumerate([(rogue, honest), (honest, rogue)]):
        with pytest.raises(InvalidInput, match=rf"\[{index}\] has no verified proof"):
            bls.aggregate_keys([first, last])
        with pytest.raises(InvalidSignature, match=rf"\[{2 * index}\] has no verified proof"):
            bls.verify_aggregate([first, third.public_key(), last], total, [b"yes", b"no", b"yes"])
    for copy in (rogue, pickle.loads(pickle.dumps(rogue))):
        with pytest.raises(InvalidInput, match="no verified proof"):
            bls.aggregate_keys([copy])

    vouched = bls.PublicKey.from_bytes(rogue.to_bytes(), keys=keys, possession_verified=True)
    assert bls.aggregate_keys([honest, vouched]).verify(forgery, b"yes") is None


def test_a_key_remembers_its_proof():
    private = [bls.PrivateKey.generate() for _ in MESSAGES]
    public = [bls.PublicKey.from_bytes(key.public_key().to_bytes()) for key in private]
    apart = bls.aggregate(map(bls.PrivateKey.sign, private, MESSAGES))
    assert bls.verify_aggregate(public, apart, MESSAGES) is None  # these need no proof
    for key, each in zip(private, public, strict=True):
        each.verify_possession(key.prove_possession())
    vote = bls.aggregate(key.sign(b"yes") for key in private)
    for keys in (public, pickle.loads(pickle.dumps(public))):
        assert bls.verify_aggregate(keys, vote, [b"yes"] * 3) is None
        bls.aggregate_keys([bls.aggregate_keys(keys[:2]), keys[2]]).verify(vote, b"yes")


def test_keys_that_cancel_have_signed_nothing(curve):
    keys = [bls.PrivateKey.from_bytes(n.to_bytes(32)).public_key() for n in (5, curve.order - 5)]
    with pytest.raises(InvalidSignature, match="cancel"):
        bls.verify_aggregate(keys, curve.G2.identity.to_bytes(), [b"same"] * 2)
    with pytest.raises(InvalidInput, match="infinity"):
        bls.aggregate_keys(keys)


def test_refusals(curve):
    key, basic = bls.PrivateKey.generate(), bls.PrivateKey.generate(scheme="basic")
    uncompressed = curve.G1.generator.to_bytes(compressed=False)
    for call, cause in {
        lambda: bls.PrivateKey.from_bytes(curve.order.to_bytes(32)): "below the order",
        lambda: bls.PrivateKey.from_bytes(bytes(32)): "above zero",
        lambda: bls.PrivateKey.from_bytes(bytes(31)): "32 bytes, not 31",
        lambda: bls.PrivateKey.from_seed(bytes(31)): "at least 32 bytes",
        lambda: bls.PrivateKey.generate(scheme="nul"): "unknown scheme 'nul'",
        lambda: bls.PublicKey.from_bytes(uncompressed): "48 bytes, not 96",
        lambda: bls.PublicKey.from_bytes(curve.G1.identity.to_bytes()): "infinity",
        lambda: bls.aggregate_keys([key.public_key(), basic.public_key()]): "another scheme",
        basic.prove_possession: "needs the scheme 'pop'",
    }.items():
        with pytest.raises(InvalidInput, match=cause):
            call()
    with pytest.raises(TypeError, match=r"public_keys\[0\] must be bls.PublicKey"):
        bls.verify_batch([b""], [b""], [b""])


@every_suite
def test_keys_as_values(suite):
    key = bls.PrivateKey.generate(**suite)
    assert {key} == {bls.PrivateKey.from_bytes(key.to_bytes(), **suite)}
    assert {key.public_key()} == {pickle.loads(pickle.dumps(key.public_key()))}
    assert repr(key) == "<bls.PrivateKey>"
    with pytest.raises(TypeError, match="secret"):
        pickle.dumps(key)
