from dataclasses import replace
from random import Random

import pytest

from ctperf import InvalidInput, catalogue, toolchain
from ctperf.catalogue.benchmarking import WrongResult, benchmark, summarise
from ctperf.catalogue.operation import random_secrets


def peer(name, body):
    source = f"void entry_{name}(char *out, char *secret, char *in, int backend) {{ {body} }}"
    return {"peer": toolchain.build([toolchain.write_sources({"peer.c": source}) / "peer.c"])}


def test_ratios_are_taken_within_a_round():
    times = {
        "ours": [8, 80, 800, 9, 7],
        "slow": [30, 300, 3000, 30, 30],
        "fast": [10, 100, 1000, 10, 10],
    }
    ours, slow, fast = summarise("op", times, peers=["slow", "fast"])
    assert (ours.ns, ours.against, ours.ratio, ours.is_peer) == (9, "fast", 0.8, False)
    assert (slow.ratio, fast.ratio) == (3, 1)
    assert summarise("op", {"a": [1] * 5, "b": [5, 1, 4, 2, 3]}, [])[1].ratio_quartiles == (2, 4)


@pytest.mark.parametrize("operation", catalogue.BENCHMARKS, ids=lambda operation: operation.name)
def test_no_input_repeats(operation):
    calls = operation.workload(operation, Random(0)).timed
    assert len(set(calls)) == len(calls)
    sizes = {(len(call.secret), len(call.public)) for call in calls}
    assert sizes == {(operation.secret_bytes, len(operation.public))}


def test_a_peer_is_timed_only_on_what_it_has():
    operation = replace(catalogue.select("f25519_inv")[0], workload=random_secrets(4))
    peers = {"twin": catalogue.library()} | peer("other", "")
    ours, twin = benchmark(operation, ["5x51"], peers, rounds=15)
    assert (ours.backend, ours.against, ours.rounds) == ("5x51", "twin", 15)
    assert (twin.is_peer, twin.ratio) == (True, 1)
    with pytest.raises(InvalidInput, match="at least 15"):
        benchmark(operation, rounds=3)


@pytest.mark.parametrize(
    ("name", "body", "source"),
    [
        ("f25519_inv", "", "4x64"),
        ("ed25519_verify_with_decode", "*out = 1;", "the known answer"),
        ("ed25519_verify_with_decode", "*out = 0;", "the known answer"),
    ],
)
def test_a_peer_that_skips_the_work_is_caught(name, body, source):
    with pytest.raises(WrongResult, match=f"peer disagrees with {source} on {name}"):
        benchmark(catalogue.select(name)[0], ["4x64"], peer(name, body))
