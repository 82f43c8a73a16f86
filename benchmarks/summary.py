"""The last table of `make bench`: each operation beside its fastest peer and its target."""

from collections.abc import Iterator, Sequence

from ctperf._units import time_cell
from ctperf.catalogue.benchmarking import BenchmarkResult
from ctperf.cli._benchmarks import ratio_cells

# The most that ctperf should take, as a multiple of the fastest peer's time.
TARGETS = {
    "f25519_mul": 1.00,
    "f25519_inv": 0.90,
    "ed25519_sign": 0.85,
    "ed25519_verify_with_decode": 0.85,
    "ed25519_batch64_per_sig_with_decode": 0.90,
    "x25519": 1.00,
    "p192_sign": 0.60,
    "p192_verify": 0.60,
    "p224_sign": 0.85,
    "p224_verify": 0.85,
    "p256_sign": 1.00,
    "p256_verify": 1.00,
    "p384_sign": 0.85,
    "p384_verify": 0.85,
    "p521_sign": 0.90,
    "p521_verify": 0.90,
    "rsa2048_private": 1.00,
    "rfc9474_blind_sign": 0.22,
    "pbrsa_blind_sign": 0.25,
    "pbrsa_blind": 0.75,
    "pbrsa_verify": 0.75,
    "bls381_fp_mul": 0.97,
    "bls381_fp_inv": 1.00,
    "bls381_g1_mul": 0.88,
    "bls381_g2_mul": 0.92,
    "bls381_hash_g1": 0.87,
    "bls381_hash_g2": 0.95,
    "bls381_pairing": 0.95,
    "bls381_g1_msm4096": 0.66,
    "bn254_pairing": 1.00,
    "bls377_pairing": 1.00,
    "bw6_761_pairing": 1.00,
    "jubjub_mul_vartime": 0.68,
    "bandersnatch_mul_vartime": 1.00,
    **{
        f"{name}_16k": 1.10
        for name in ("sha256", "sha512", "sha3_256", "aes128ctr", "salsa20", "umac128")
    },
}

VARIABLE_TIME = ("circl", "gnark", "mcl")  # on secrets too


def rows(results: Sequence[BenchmarkResult], backend: str) -> Iterator[tuple[str, ...]]:
    """Yield the header and a row for each operation, those with a target first."""
    yield "Operation", "ctperf", "Fastest peer", "Its time", "Ratio", "Quartiles", "Target"
    peers = {(peer.operation, peer.backend): peer for peer in results if peer.is_peer}
    place = {name: i for i, name in enumerate(TARGETS)}
    for ours in sorted(results, key=lambda each: place.get(each.operation, len(place))):
        if ours.backend == backend and (peer := peers.get((ours.operation, ours.against))):
            name = peer.backend + " (V)" * (peer.backend in VARIABLE_TIME)
            times = time_cell(ours.ns), name, time_cell(peer.ns)
            yield ours.operation, *times, *ratio_cells(ours), _target(ours)


def _target(ours: BenchmarkResult) -> str:
    target = TARGETS.get(ours.operation)
    return "" if target is None else "missed " * (ours.ratio > target) + f"{target:.2f}"
