"""Proofs that word programs, formulas and emitted assembly meet their contracts.

`model` turns a program into equations and claims. `search` looks for an argument for each claim,
mostly by `elimination`, and `checker` alone decides whether to accept it. If a claim stays open,
`inputs` looks for a counterexample. `composition` checks formulas, and `assembly` machine code.
"""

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
