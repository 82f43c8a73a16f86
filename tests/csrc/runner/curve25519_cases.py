"""Cases for curve25519.c."""

import hashlib
import re

from support import suites

SUITES = ("f25519", "scalar25519", "sha512", "edwards25519", "ed25519", "x25519", "ristretto255")
_P = 2**255 - 19


def _domain_and_message(case):
    context, prehash = suites.scheme_of(case)
    domain = b"" if context is None else bytes([prehash]) + context
    return domain, hashlib.sha512(case.message).digest() if prehash else case.message


def standalone(backend):
    """Raw limbs, in the layout of this back end."""
    layout = suites.LAYOUTS[backend]
    ours, size = suites.load("ours"), suites.WORD_BYTES[layout]

    def operands(case):
        for limbs in (case.a, case.b) if hasattr(case, "b") else (case.a,):
            # What lies beyond the last limb must not matter.
            yield b"".join(limb.to_bytes(size, "little") for limb in limbs).ljust(40, b"\xa5")

    for group, results in suites.RAW_RESULTS.items():
        for c in ours[f"f25519_{layout}"][group]:
            for result in results:
                operation = "to_bytes" if result == "value" else result
                yield f"f25519_{operation}", *operands(c), getattr(c, result)
    # The other worst cases are of programs that the library does not export.
    for name, suite in ours.items():
        if re.fullmatch(f"worst_curve25519_[a-z]+_{layout}", name):
            for operation in ("mul", "sqr"):
                yield from ((f"f25519_{operation}", *operands(c), c.out) for c in suite[operation])


def _verdicts(operation, case, public_keys, *inputs):
    """The two rules differ only on keys of small order, and emulated runs are slow."""
    yield operation, *inputs, bytes([case.valid])
    if case.valid != case.valid_any_order or any(map(_is_trivial, public_keys)):
        yield f"{operation}_any_order", *inputs, bytes([case.valid_any_order])


def _is_trivial(key):
    """Whether y is 0 or ±1. Under such keys, the vectors probe the range of S and of y."""
    return int.from_bytes(key, "little") % 2**255 % _P in (0, 1, _P - 1)


def cases(name, group, c, suite):
    """Yield (operation, input..., expected) for one case."""
    match name, group:
        case "f25519", "from_bytes":
            yield "f25519_from_bytes", c.input, c.value
        case "f25519", "sqrt_ratio":
            yield "f25519_sqrt_ratio", c.u, c.v, bytes([c.square]) + c.root
        case "scalar25519", "reduce":
            yield "scalar25519_reduce", c.input, c.value
        case "scalar25519", "muladd":
            yield "scalar25519_muladd", c.a, c.b, c.c, c.value
        case "scalar25519", "inv":
            yield "scalar25519_inv", c.a, c.value
        case "scalar25519", "split":
            yield "scalar25519_split", c.k, b"\x01" + c.value
        case "sha512", "digest":
            cut = len(c.message) // 3
            yield "sha512", c.message, c.digest
            yield "sha512_in_two", c.message[:cut], c.message[cut:], c.digest
        case "edwards25519", "decode":
            yield "ed25519_is_point", c.encoding, bytes([c.valid])
        case "ed25519", "sign":
            yield "ed25519_sign", c.seed, *_domain_and_message(c), c.public + c.signature
            yield "ed25519_verify", c.signature, c.public, *_domain_and_message(c), b"\x01"
        case "ed25519", "verify":
            inputs = c.signature, c.public, *_domain_and_message(c)
            yield from _verdicts("ed25519_verify", c, [c.public], *inputs)
        case "ed25519", "batch":
            members = [suite["verify"][i] for i in c.members]
            fields = (field for m in members for field in (m.signature, m.public, m.message))
            yield from _verdicts("ed25519_verify_batch", c, [m.public for m in members], *fields)
        case "x25519", "public_key":
            yield "x25519_public_key", c.private, c.public
        case "x25519", "exchange":
            yield "x25519", c.private, c.public, bytes([any(c.shared)]) + c.shared
        case "x25519", "iterated":
            if c.iterations <= 1000:
                yield "x25519_iterated", c.start, c.iterations.to_bytes(2, "little"), c.k
        case "ristretto255", "decode":
            yield "ristretto255_decode", c.encoding, b"\x01" + c.encoding if c.valid else bytes(33)
        case "ristretto255", "derive":
            yield "ristretto255_derive", c.input, c.element
        case "ristretto255", "add":
            yield "ristretto255_add_sub", c.a, c.b, bytes([c.a == c.b]) + c.add + c.sub
        case "ristretto255", "mul":
            yield "ristretto255_mul", c.a, c.scalar, c.mul
            yield "ristretto255_mul_base", c.scalar, c.mul_base
        case _:
            raise LookupError(f"the runner has no operation for {group} in {name}")
