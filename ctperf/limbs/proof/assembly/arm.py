"""The meaning of the AArch64 and Thumb-2 instructions that the emitter uses, on terms. Trusted.

Anything else is refused, every conditional execution included. Instructions are matched in
Capstone's text, so that no shift, extension or write-back can pass unseen.
"""

import re
from collections.abc import Sequence

from ..polynomial import Polynomial
from .call import SymbolicCall, Unmodelled, Violation
from .terms import ZERO

_NUMBER = r"#(-?(?:0x[0-9a-f]+|\d+))"
_OPERAND = re.compile(r"\[.*|[^,{} ][^,{}]*")  # An address is the last, and stays whole.


class _Arm(SymbolicCall):
    STACK = "sp"

    def _step(self) -> bool:
        mnemonic = self.instruction.mnemonic.removesuffix(".w")
        return self._execute(mnemonic, _OPERAND.findall(self.instruction.op_str))

    def _execute(self, mnemonic: str, operands: Sequence[str]) -> bool:
        terms, read = self.terms, self._read
        match mnemonic, operands:
            case "ldr" | "ldp" | "ldrd" | "str" | "stp" | "strd", [*registers, address]:
                self._transfer(mnemonic.startswith("ld"), registers, address)
            case "add" | "sub", ["sp", "sp", amount]:
                self._move_stack(_number(amount) * (1 if mnemonic == "add" else -1))
            case "mov", [target, source]:
                self._write(target, read(source))
            case "cmp", [a, b]:
                self._sum("subs", read(a), read(b))
            case "add" | "adds" | "adc" | "adcs" | "sub" | "subs" | "sbc" | "sbcs", [target, a, b]:
                self._write(target, self._sum(mnemonic, read(a), read(b)))
            case "mul", [target, a, b]:
                self._write(target, self._low(terms.product(read(a), read(b))))
            case "lsl", [target, a, count]:
                self._write(target, self._low(read(a) * (1 << _number(count))))
            case "lsr", [target, a, count]:
                self._write(target, terms.floor(read(a), _number(count)))
            case "ubfx", [target, a, "#0", width]:
                self._write(target, terms.low(read(a), _number(width)))
            case _:
                raise Unmodelled("this instruction is not modelled")
        return False

    def _sum(self, mnemonic: str, a: Polynomial, b: Polynomial) -> Polynomial:
        """A subtraction adds the complement, so its carry is the complement of a borrow."""
        subtracts = mnemonic.startswith("s")
        carry = self._flag("carry") if mnemonic[2] == "c" else Polynomial.of(int(subtracts))
        total = a + ((1 << self.BITS) - 1 - b if subtracts else b) + carry
        if mnemonic.endswith("s"):
            self.flags["carry"] = self.terms.floor(total, self.BITS)
            self.terms.know_bit(self.flags["carry"])
        return self._low(total)

    def _transfer(self, loads: bool, registers: Sequence[str], address: str) -> None:
        pattern = rf"\[(\w+)(?:, {_NUMBER})?\]|\[sp, {_NUMBER}\]!|\[sp\], {_NUMBER}"
        found = re.fullmatch(pattern, address)
        if not found or (loads and len(set(registers)) < len(registers)):
            raise Unmodelled("this form of access is not modelled")
        offset, before, after = (int(number or "0", 0) for number in found.groups()[1:])
        if before:
            self._move_stack(before)
        start = self._read(found[1] or "sp") + offset
        for i, register in enumerate(registers):
            place = self._locate(start + self.size * i)
            if loads:
                self._write(register, self._load(place))
            else:
                self._store(place, self._read(register))
        if after:
            self._move_stack(after)

    def _insert(self, target: str, quarter: str, shift: int) -> None:
        """Replace 16 bits of a constant."""
        if self._read(target).variables:
            raise Unmodelled("only a constant is modelled here")
        kept = self._read(target).terms.get((), 0) & ~(0xFFFF << shift)
        self._write(target, Polynomial.of(kept | (_number(quarter) << shift)))

    def _low(self, total: Polynomial) -> Polynomial:
        return self.terms.low(total, self.BITS)

    def _read(self, operand: str) -> Polynomial:
        if operand.startswith("#"):
            return Polynomial.of(_number(operand) % (1 << self.BITS))
        return ZERO if operand == "xzr" else self.registers[self._known(operand)]

    def _write(self, register: str, value: Polynomial) -> None:
        if register != "xzr":
            self._set(self._known(register), value)

    def _known(self, register: str) -> str:
        if register not in self.registers:
            raise Unmodelled(f"{register} is not modelled here")
        return register


class AArch64(_Arm):
    BITS, STACK_ALIGNMENT = 64, 16
    REGISTERS = (*(f"x{i}" for i in range(31) if i != 18), "sp")  # x18 is the platform's
    ARGUMENTS = REGISTERS[:8]
    PRESERVED = REGISTERS[18:]  # with x30, where it returns to

    def _execute(self, mnemonic: str, operands: Sequence[str]) -> bool:
        terms, read = self.terms, self._read
        match mnemonic, operands:
            case "ret", []:
                return True
            case "movk", [target, quarter, *shift]:
                self._insert(target, quarter, _left_shift(*shift))
            case "umulh", [target, a, b]:
                self._write(target, terms.floor(terms.product(read(a), read(b)), 64))
            case "extr", [target, high, low, count]:
                pair = read(low) + read(high) * (1 << 64)
                self._write(target, self._low(terms.floor(pair, _number(count))))
            case "csel", [target, a, b, "hs" | "lo" as condition]:
                choices = [read(a), read(b)][:: 1 if condition == "lo" else -1]
                self._write(target, terms.select(self._flag("carry"), *choices))
            case "cset", [target, "hs" | "lo" as condition]:
                carry = self._flag("carry")
                self._write(target, carry if condition == "hs" else 1 - carry)
            # The rest are other names of the instructions above.
            case "neg" | "negs" | "ngc" | "ngcs", [target, a]:
                plain = mnemonic.replace("neg", "sub").replace("ngc", "sbc")
                return self._execute(plain, [target, "xzr", a])
            case "ror", [target, a, count]:
                return self._execute("extr", [target, a, a, count])
            case _:
                return super()._execute(mnemonic, operands)
        return False


class Thumb(_Arm):
    BITS, STACK_ALIGNMENT = 32, 4
    REGISTERS = (*(f"r{i}" for i in range(9)), "sb", "sl", "fp", "sp", "ip", "lr")
    ARGUMENTS = REGISTERS[:4]
    PRESERVED = REGISTERS[4:13]

    def _execute(self, mnemonic: str, operands: Sequence[str]) -> bool:
        terms, read = self.terms, self._read
        match mnemonic, operands:
            case "bx", ["lr"]:
                if read("lr").key != self.entry["lr"].key:
                    raise Violation("it returns elsewhere")
                return True
            case "push", registers:
                self._transfer(False, registers, f"[sp, #{-4 * len(registers)}]!")
            case "pop", [*registers, "pc"]:
                self._transfer(True, [*registers, "lr"], f"[sp], #{4 * len(operands)}")
                return self._execute("bx", ["lr"])
            case "movt", [target, half]:
                self._insert(target, half, 16)
            case "mvn", [target, a]:
                self._write(target, (1 << 32) - 1 - read(a))
            case "umull" | "umaal", [low, high, a, b] if low != high:
                addends = read(low) + read(high) if mnemonic == "umaal" else ZERO
                total = terms.product(read(a), read(b)) + addends
                self._write(low, self._low(total))
                self._write(high, terms.floor(total, 32))
            case "add", [target, a, b, shift]:
                self._write(target, self._low(read(a) + read(b) * (1 << _left_shift(shift))))
            case "and", [target, mask, a]:
                self._write(target, terms.select(self._bit_of(mask), ZERO, read(a)))
            case "bic", [target, a, mask]:
                self._write(target, terms.select(self._bit_of(mask), read(a), ZERO))
            case "uadd8", [target, mask, same] if mask == same:
                self.flags["GE"] = self._bit_of(mask)  # Each byte carries, or none does.
                self._write(target, self.flags["GE"] * 0xFEFEFEFE)
            case "sel", [target, a, b]:
                self._write(target, terms.select(self._flag("GE"), read(b), read(a)))
            # The rest are other names and short forms of the instructions above.
            case "rsb" | "rsbs", [target, a, b]:
                return self._execute(mnemonic.replace("rsb", "sub"), [target, b, a])
            case "movw" | "addw" | "subw", _:
                return self._execute(mnemonic[:-1], operands)
            case "add" | "adds" | "adcs" | "sub" | "subs" | "sbcs", [target, b]:
                return self._execute(mnemonic, [target, target, b])
            case _:
                return super()._execute(mnemonic, operands)
        return False

    def _bit_of(self, register: str) -> Polynomial:
        """Return 1 if a register is all ones and 0 if it is zero, as a term."""
        mask, ones = self._read(register), (1 << 32) - 1
        if not any(coefficient % ones for coefficient in mask.terms.values()):
            return mask // ones  # An integer, and so 0 or 1, since the mask is a word.
        raise Unmodelled(f"{register} is not seen to be all zeros or all ones")


def _number(operand: str) -> int:
    if not (found := re.fullmatch(_NUMBER, operand)):
        raise Unmodelled("only a constant is modelled here")
    return int(found[1], 0)


def _left_shift(operand: str = "lsl #0") -> int:
    return _number(operand.removeprefix("lsl "))
