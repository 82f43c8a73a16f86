"""Parts of an ARM instruction as Capstone prints it: its condition and its registers."""

import re

from .builder import Builder
from .ir import Op
from .machines import MACHINES

# In the order of their numbers. Each odd one is the opposite of the one before it.
_CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")
_ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}


def condition(g: Builder, number: int) -> int:
    if number >= len(_CONDITIONS):
        return g.true
    negative, zero, carry, overflow = map(g.get, ("NG", "ZR", "CY", "OV"))
    not_less = g.negate(g.binary(Op.XOR, negative, overflow))
    higher, greater = (g.both(each, g.negate(zero)) for each in (carry, not_less))
    truth = (zero, carry, negative, overflow, higher, not_less, greater)[number >> 1]
    return g.negate(truth) if number & 1 else truth


def unconditional(g: Builder, name: str) -> str:
    """Take the condition off an ARMv7 mnemonic. Thumb's IT has set the guard already."""
    found = re.fullmatch(f"(..+?)({'|'.join(_CONDITIONS)})", name)
    if not found or re.fullmatch("a?c..|n?mls|cls|q?r?dmls|mlal|mlsl", name):
        return name
    if g.layout.machine is MACHINES["arm"]:
        g.guard = condition(g, _CONDITIONS.index(found[2]))
    return found[1]


def words_in(text: str) -> list[str]:
    """Return the general registers that the text names."""
    names = (_ALIASES.get(word, word) for word in re.findall(r"\b[a-z]\w+", text))
    return [name for name in names if re.fullmatch(r"[rxw]\d+|sp|lr", name)]
