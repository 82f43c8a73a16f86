"""Proofs that word programs, formulas and emitted assembly meet their contracts."""

from .identities import identity
from .modules import prove_module
from .outcome import Proof, Proofs
from .programs import impossible, is_proved, prove, prove_field

__all__ = [
    "Proof",
    "Proofs",
    "identity",
    "impossible",
    "is_proved",
    "prove",
    "prove_field",
    "prove_module",
]
