"""Cases for curves.c on the pairing and Edwards curves."""

import os

from ctperf._params import constants
from support import pairing

SUITES = ("*_g1", "*_g2", "*_gt", "jubjub", "bandersnatch", "bls", "curve_*")


def cases(name, group, case, suite):
    if name == "bls":  # signatures are composed in Python
        return
    identifier, _, part = name.rpartition("_")
    c = constants.load(identifier or name)
    if part == "gt":
        yield from _target(c, group, case, suite)
    else:
        yield from _group(_Group(c, 2 if part == "g2" else 1), group, case, suite["points"])


class _Group:
    def __init__(self, c, number):
        self.name, self.id = c.name, (c.name, bytes([number]))
        self.size = -(-c.p.bit_length() // 8)
        self.degree = 2 if number == 2 and c.embedding_degree == 12 else 1

    def result(self, xy):
        return b"\1" + xy if xy else bytes(1 + 2 * self.degree * self.size)

    def write(self, value):
        if isinstance(value, tuple):
            return b"".join(map(self.write, value))
        return value.to_bytes(self.size, "big")


def _group(g, group, case, points):
    if group == "points":
        yield "group_in_subgroup", *g.id, case.xy, bytes([case.in_subgroup])
        yield "group_encode", *g.id, case.xy, b"\1", case.encoding
        yield "group_decode", *g.id, case.encoding, g.result(case.xy)
        if not case.in_subgroup:
            yield "group_clear_cofactor", *g.id, case.xy, g.result(case.cleared)
    elif group == "add":
        yield "group_add", *g.id, points[case.a].xy, points[case.b].xy, g.result(case.sum)
    elif group == "mul":
        operation = "group_mul" if points[case.a].in_subgroup else "group_mul_integer"
        yield operation, *g.id, points[case.a].xy, case.scalar, g.result(case.product)
    elif group == "msm":
        members = b"".join(g.result(points[i].xy) for i in case.members)
        yield "group_msm", *g.id, members, case.scalars, g.result(case.sum)
    elif group == "decode":
        expected = g.result(case.xy) if case.valid else b"\xff" + g.result(b"")[1:]
        yield "group_decode", *g.id, case.encoding, expected
    elif group == "map":
        yield "group_map", *g.id, case.u, g.result(case.point)
    else:
        inputs = case.message, case.dst, bytes([case.uniform])
        yield "group_hash", *g.id, *inputs, g.result(case.point)


def _target(c, group, case, suite):
    if group == "product":
        pairs = [suite["pairs"][i] for i in case.members]
        g1 = b"".join(_Group(c, 1).result(pair.g1) for pair in pairs)
        g2 = b"".join(_Group(c, 2).result(pair.g2) for pair in pairs)
        yield "pairing_product", c.name, g1, g2, case.value
    elif group == "pow":
        yield "pairing_gt_pow", c.name, suite["product"][case.base].value, case.scalar, case.value


def standalone(backend):
    """A few of each kind of published case: an emulator is slow, and Python runs them all."""
    if not os.environ.get("CTPERF_CONFORMANCE"):
        return
    curves = {c.name: c for c in map(constants.load, constants.names())}
    groups = {(name, which): _Group(curves[name], int(which[1])) for name, which in pairing.GROUPS}
    for (name, which), g in groups.items():
        for case in pairing.multiples(name, which)[:2]:
            order = curves[name].order
            scalar = (case.scalar % order).to_bytes(-(-order.bit_length() // 8), "big")
            yield "group_mul", *g.id, g.write(case.P), scalar, g.result(g.write(case.Q))
    for name, which, kind in pairing.HASHED:
        g, case = groups[name, which], pairing.hashed_points(name, which, kind)[-1]
        inputs = case.message, case.dst, bytes([kind == "RO"])
        yield "group_hash", *g.id, *inputs, g.result(g.write(case.P))
    for name, source in pairing.PAIRED:
        if source != "cfrg":
            P, Q, e = map(groups[name, "G1"].write, pairing.pairing_value(name, source))
            yield "pairing_product", name, b"\1" + P, b"\1" + Q, e
