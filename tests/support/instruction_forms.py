"""An instruction of each form that the lifter takes, with random registers and immediates.

For x86 the forms are iced's list of encodings. For the others they are the distinct shapes that
Capstone prints for random words.
"""

import re
from collections import defaultdict
from itertools import islice
from random import Random
from typing import NamedTuple

import iced_x86 as iced

from ctperf.toolchain import host
from ctperf.toolchain.instructions import Disassembler, Role
from ctperf.toolchain.lifter import Lifted, NotUnderstood, lift
from ctperf.toolchain.lifter.ir import Op
from ctperf.toolchain.lifter.x86_operands import MNEMONICS, sleigh_name


class Form(NamedTuple):
    text: str
    code: bytes
    lifted: Lifted
    base: str | None = None  # the register that must point into the test's memory...
    offset: int = 0  # ...once this is added
    zeroed: tuple[str, ...] = ()  # registers that index it
    x87_depth: int | None = None  # of the stack, after it has run on six values


def _lifted(instruction_set, code):
    try:
        lifted = lift(instruction_set, code, 0x1000)
    except NotUnderstood:
        return None
    is_plain = not {node.op for node in lifted.nodes} & {Op.JUMP, Op.CHANCE, Op.REQUEST}
    return lifted if is_plain and lifted.size == len(code) else None


# ---- x86 ----

_FEATURES = {
    value: name.lower() for name, value in vars(iced.CpuidFeature).items() if name.isupper()
}
_LINUX_NAMES = {"sse3": "pni", "lzcnt": "abm", "sha": "sha_ni", "avx512_ifma": "avx512ifma"}
_LINUX_NAMES |= {"avx512_vbmi": "avx512vbmi"}
_BASIC = re.compile(r"intel\d+|x64|fpu(\d87)?|multibytenop")
# The extensions whose forms have been run, so that a CPU with new ones cannot fail a test.
_TRIED = re.compile(
    r"cmov|mmx|pni|ssse3|sse(2|4a|4_1|4_2)?|popcnt|abm|bmi[12]|adx|movbe|clwb|clflushopt"
    r"|v?aes|v?pclmulqdq|sha_ni|gfni|f16c|fma|avx2?|avx_vnni|avx512(f|vl|bw|dq|cd|ifma|vbmi)"
    r"|avx512_(vbmi2|vnni|bitalg|vpopcntdq|bf16|fp16|vp2intersect)"
)
_EMULATED = {"cmov", "sse", "sse2", "pni", "ssse3", "sse4_1", "sse4_2", "aes", "popcnt", "cx8"}
# They fault on most operands, use the stack, or have no defined result.
_LEFT_OUT = re.compile(
    r"i?div|(push|pop)(f.?|a.?)?|enter|leave|xlatb|cpuid|xgetbv|syscall|bound|std|fldcw|l[defgs]s"
    r"|ffreep?|f(de|in)cstp|fn?init|ud\d|rdpid|arpl|cli|sti|.fence|reservednop"
)
_PREFIXES = {
    iced.MandatoryPrefix.P66: (b"\x66", 1),
    iced.MandatoryPrefix.PF3: (b"\xf3", 2),
    iced.MandatoryPrefix.PF2: (b"\xf2", 3),
}
_IN_OPCODE = [getattr(iced.OpCodeOperandKind, f"R{bits}_OPCODE") for bits in (8, 16, 32, 64)]
_VSIB = {value for name, value in vars(iced.OpCodeOperandKind).items() if "VSIB" in name}
_ENCODINGS = iced.EncodingKind.LEGACY, iced.EncodingKind.VEX, iced.EncodingKind.EVEX
_EVEX_MAPS = {iced.OpCodeTableKind.MAP5: 5, iced.OpCodeTableKind.MAP6: 6}
_ESCAPES = [b"", b"\x0f", b"\x0f\x38", b"\x0f\x3a"]


def x86_forms(instruction_set, rng, *, evex, variants=24):
    """Those of AVX-512, or all others, that the CPU or the emulator has.

    The `variants` of an encoding differ in their use of memory, of a broadcast and of a mask.
    """
    bits = 64 if instruction_set == "x86_64" else 32
    present = set(filter(_TRIED.fullmatch, host.features())) if bits == 64 else _EMULATED
    forms = {}
    for number in sorted(value for name, value in vars(iced.Code).items() if name.isupper()):
        info = iced.OpCodeInfo(number)
        is_usable = (
            info.is_instruction and info.cpl3 and (info.mode64 if bits == 64 else info.mode32)
        )
        is_encodable = info.encoding in _ENCODINGS
        enough = len(forms) + variants
        for _ in range((96 if evex else 24) * (is_usable and is_encodable)):
            if len(forms) == enough:
                break
            code = _encoded(info, bits, rng)
            instruction = iced.Decoder(bits, code).decode()
            if instruction.code != number:
                continue
            needs = {
                _LINUX_NAMES.get(_FEATURES[n], _FEATURES[n]) for n in instruction.cpuid_features()
            }
            if any(need not in present and not _BASIC.fullmatch(need) for need in needs):
                break
            if evex != any(need.startswith("avx512") for need in needs):
                break
            if evex:  # CPUs may disagree about the bits that should be ignored.
                encoder = iced.Encoder(bits)
                encoder.encode(instruction, 0)
                code = encoder.take_buffer()
                instruction = iced.Decoder(bits, code).decode()
            masking = instruction.has_op_mask, instruction.zeroing_masking
            key = number, instruction.memory_base != 0, instruction.is_broadcast, masking
            if key not in forms and (form := _x86_form(instruction_set, instruction, code)):
                forms[key] = form
    return list(forms.values())


def _encoded(info, bits, rng):
    prefix, pp = _PREFIXES.get(info.mandatory_prefix, (b"", 0))
    opcode = info.op_code.to_bytes(info.op_code_len)
    if info.op0_kind in _IN_OPCODE:
        opcode = bytes([opcode[0] + rng.randrange(8)])
    if {info.op0_kind, info.op1_kind} & {iced.OpCodeOperandKind.STI_OPCODE}:
        opcode = bytes([opcode[0], opcode[1] + rng.randrange(6)])
    field = info.group_index if info.is_group else rng.randrange(8)
    modrm = rng.choice([0x40, 0xC0]) | field << 3 | rng.randrange(8)
    if _VSIB.intersection(info.op_kinds()):
        modrm = 0x44 | field << 3
    small = bytes(rng.choice([rng.randrange(256), rng.randrange(20)]) for _ in range(12))
    tail = opcode + bytes([modrm]) + small
    high = rng.randrange(8) if bits == 64 and rng.random() < 0.5 else 0
    if info.encoding == iced.EncodingKind.LEGACY:
        is_wide = info.operand_size == 64
        rex = bytes([0x40 | 8 * is_wide | high]) if bits == 64 and (is_wide or high) else b""
        return b"\x66" * (info.operand_size == 16) + prefix + rex + _ESCAPES[info.table] + tail
    vvvv = rng.choice([0, rng.randrange(16)])
    second = info.w << 7 | (vvvv ^ 15) << 3 | pp
    if info.encoding == iced.EncodingKind.VEX:
        return bytes([0xC4, (high ^ 7) << 5 | info.table, second | info.l << 2]) + tail
    first = (high ^ 7) << 5 | rng.randrange(2) << 4 | _EVEX_MAPS.get(info.table, info.table)
    mask = rng.randrange(1, 8) * (info.can_use_op_mask_register and rng.random() < 0.7)
    zeroes = bool(mask) and info.can_use_zeroing_masking and rng.random() < 0.5
    is_low = not vvvv or rng.random() < 0.5  # the register that vvvv names
    third = zeroes << 7 | info.l << 5 | (rng.random() < 0.3) << 4 | is_low << 3 | mask
    return bytes([0x62, first, second | 4, third]) + tail


def _x86_form(instruction_set, instruction, code):
    code, name = code[: instruction.len], MNEMONICS[instruction.mnemonic]
    text, info = str(instruction), iced.InstructionInfoFactory().info(instruction)
    has_memory = iced.OpKind.MEMORY in map(instruction.op_kind, range(instruction.op_count))
    base, index = instruction.memory_base, instruction.memory_index
    is_undefined = re.match(r"sh[lr]d .*,(\w\w|r\d+w),|bswap (\w\w|r\d+w)$", text)
    if (
        _LEFT_OUT.fullmatch(name)
        or is_undefined
        or re.search(r"\b[er]?spl?\b|\b[cdefgs]s\b|st[67]", text)
    ):
        return None
    if instruction_set == "i386" and name.startswith("pcmpestr"):  # Some lengths crash Unicorn.
        return None
    if len(info.used_memory()) > has_memory or (has_memory and base in (0, index)):
        return None
    if not (lifted := _lifted(instruction_set, code)):
        return None
    stack = instruction.fpu_stack_increment_info()
    depth = 6 - stack.increment if name.startswith("f") else None
    if not has_memory:
        return Form(text, code, lifted, x87_depth=depth)
    # The bit that BT names may lie outside its operand.
    indices = [index, instruction.op1_register * name.startswith("bt")]
    whole = (
        iced.RegisterExt.full_register
        if instruction_set == "x86_64"
        else iced.RegisterExt.full_register32
    )
    if base in map(whole, filter(None, indices)):
        return None
    registers = map(instruction.op_register, range(instruction.op_count))
    if base in map(whole, registers):  # The result would depend on where the memory lies.
        return None
    zeroed = tuple(sleigh_name(whole(each)) for each in indices if each)
    return Form(
        text, code, lifted, sleigh_name(base), instruction.memory_displacement, zeroed, depth
    )


# ---- The others ----

_ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
_SKIPPED = re.compile(
    r"\b(w?sp|pc|[zp]\d+)\b|^(v?push|v?pop|adr|auipc|wf[ie]|sev|bkpt|udf|set|cps|dbg|it[te]*\b)"
    r"|^(ldr\w*|prfm) [^\[]*$|\^$"
    # Whether these store depends on what ran before them.
    r"|^st(l?x|rex|lex)|^sc\."
)


def sampled_forms(instruction_set, rng, samples, variants):
    """Up to that many shapes of each mnemonic. Rare ones are found by flipping a bit of others."""
    disassembler, forms, tried = Disassembler(instruction_set), defaultdict(list), set()
    words = [_random_word(instruction_set, rng) for _ in range(samples)]
    for word in words:
        instruction = next(disassembler.read(word, 0x1000, 1))
        text, shape = str(instruction), _shape(instruction_set, str(instruction))
        if (
            shape in tried
            or _SKIPPED.search(text)
            or _is_unpredictable(instruction_set, text, word)
        ):
            continue
        tried.add(shape)
        name = instruction.mnemonic
        if instruction_set == "arm" and word[3] >> 4 < 14:
            name = re.sub(r"..(?=\.|$)", " if", name, count=1)  # whatever its condition
        if name not in tried:
            tried.add(name)
            words += ((int.from_bytes(word) ^ 1 << bit).to_bytes(4) for bit in range(32))
        if instruction.role in (Role.PLAIN, Role.DIVISION):
            forms[name].append((text, word[: instruction.size]))
    chosen = []
    for shapes in forms.values():
        usable = (_form(instruction_set, *each) for each in rng.sample(shapes, len(shapes)))
        chosen += islice(filter(None, usable), variants)
    return chosen


def _shape(instruction_set, text):
    """The text without its numbers, and with one name for all general registers."""
    shape = re.sub(r"#?-?\b(0x[0-9a-f]+|\d+)\b(?!\w)|(?<=\b[a-z])\d+\b", "", _unaliased(text))
    names = r"\b(f?[ast]|ra|gp|tp)\d*\b" if "riscv" in instruction_set else r"\blr\b"
    return re.sub(r"\{[r, ]+\}", "{r}", re.sub(names, "r", shape))


def _is_unpredictable(instruction_set, text, word):
    """Capstone accepts two copies of a field that differ, and lists that pass the last register."""
    if instruction_set == "thumb" and re.match(r"clz|rbit|rev\w*\.w", text):
        return word[0] & 15 != word[2] & 15
    listed = re.findall(r"\b[sd]\d", text) if re.match("v(ld|st)m", text) else []
    return listed and word[2 * (instruction_set == "thumb")] != sum(
        1 + (each[0] == "d") for each in listed
    )


def it_blocks(forms, rng, count):
    """IT blocks of these Thumb instructions, of which only the first may use memory."""
    plain, blocks = [form for form in forms if not form.base and len(form.code) == 2], []
    plain += rng.sample([form for form in forms if not form.base], len(plain))
    plain = [form for form in plain if not re.match(r"movs r\d, r\d$|aes|sha|crc", form.text)]
    for _ in range(count):
        parts = [rng.choice(rng.choice([plain, forms])), *rng.sample(plain, rng.randrange(4))]
        mask = (rng.randrange(8) << 1 | 1) << (4 - len(parts)) & 15
        code = bytes([rng.randrange(14) << 4 | mask, 0xBF]) + b"".join(part.code for part in parts)
        if (parts[0] in plain or parts[0].base) and (lifted := _lifted("thumb", code)):
            text = "; ".join(map(str, Disassembler("thumb").read(code, 0)))
            blocks.append(parts[0]._replace(text=text, code=code, lifted=lifted))
    return blocks


def _random_word(instruction_set, rng):
    word = rng.getrandbits(32)
    if rng.random() < 0.5:  # Many forms need zeros, or ones, in fields that they do not use.
        word = word & rng.getrandbits(32) if rng.random() < 0.5 else word | rng.getrandbits(32)
    if instruction_set == "arm" and rng.random() < 0.95:  # always, or no condition as in NEON
        word = word & 0x0FFFFFFF | rng.choice([0xE, 0xF]) << 28
    elif instruction_set == "arm":
        word = word & 0x0FFFFFFF | rng.choice([0x0, 0xC]) << 28
    elif instruction_set == "thumb" and rng.random() < 0.9:
        word |= 0xE800
    elif instruction_set == "aarch64" and rng.random() < 0.5:
        word |= 0x0E000000  # NEON and floats
    elif instruction_set.startswith("riscv") and rng.random() < 0.8:
        function = rng.choice([0, 1, 0x20, word >> 25, word >> 25 & 0x7D])  # of two registers
        word = word & rng.choice([0x1FFFFFF, 0x3FFFFF]) | function << 25 | 3
    return word.to_bytes(4, "little")


def _unaliased(text):
    return re.sub(r"\b(sb|sl|fp|ip)\b", lambda match: _ALIASES[match[0]], text)


def _form(instruction_set, text, code):
    if not (lifted := _lifted(instruction_set, code)):
        return None
    plain = re.sub(r"\bw(\d+)", r"x\1", _unaliased(text))
    if found := re.search(r"(-?\w*)\((\w+)\)", plain):
        is_usable = found[2] != "zero"
        return is_usable and Form(text, code, lifted, found[2], int(found[1] or "0", 0))
    if found := re.match(r"v?(ld|st)m\S* (\w+)", plain):
        return plain.count(found[2]) == 1 and Form(text, code, lifted, found[2])
    if not (found := re.search(r"(?:^\S+ |, )\[(\w+)([^\]]*)\]", plain)):
        return Form(text, code, lifted)
    base, zeroed = found[1], tuple(re.findall(r"\b(?:[rx]\d+|lr)\b", found[2]))
    offset = re.fullmatch(r", #(-?\w+)", found[2])
    # With writeback, naming the base twice has no defined result.
    is_usable = len(re.findall(rf"\b{base}\b", plain)) == 1
    return is_usable and Form(text, code, lifted, base, int(offset[1], 0) if offset else 0, zeroed)


def forms_of(instruction_set, seed=0, samples=30_000, variants=3):
    rng = Random(seed)
    if instruction_set in ("x86_64", "i386"):
        return x86_forms(instruction_set, rng, evex=False)
    forms = sampled_forms(instruction_set, rng, samples, variants)
    return forms + it_blocks(forms, rng, samples // 100) if instruction_set == "thumb" else forms
