"""Word programs as ARM functions, in an emulator."""

import re

from ctperf import toolchain
from ctperf.limbs.emit import arm, c
from ctperf.limbs.ir.program import Kind
from ctperf.limbs.proof.assembly import prove_function, read_functions
from ctperf.toolchain.binaries import Binary
from ctperf.toolchain.emulator import Emulator
from ctperf.toolchain.images import build_image

ARCH = {64: "aarch64", 32: "armv7"}


def listing(program):
    return arm.function(program, "f", ARCH[program.word])


class Functions:
    """Listings of a function called f, by default the emitter's, in one image."""

    def __init__(self, programs, listings=None):
        self.programs, self.size = programs, programs[0].word // 8
        self.names = [f"f{i}" for i in range(len(programs))]
        text = "\n".join(
            c.embed(f"void {name}(void)", [re.sub(r"\bf\b", name, line) for line in lines])
            for name, lines in zip(self.names, listings or map(listing, programs), strict=True)
        )
        text += f"\nvoid (*const all[])(void) = {{{', '.join(self.names)}}};"
        source = toolchain.write_sources({"arm.c": text}) / "arm.c"
        compiler = toolchain.find_compiler(arch=ARCH[programs[0].word])
        self.path = build_image([source], ["all"], compiler=compiler)
        self.cpu = Emulator(Binary(self.path), "cortex-m4" if self.size == 4 else "")
        self.buffers = [self.cpu.allocate(bytes(4096)) for _ in range(6)]

    def proofs(self):
        functions = read_functions(self.path, self.names)
        return [*map(prove_function, map(functions.get, self.names), self.programs)]

    def call(self, index, inputs, overlap=None):
        """`inputs` has the words of each parameter. The output may overlap one of them."""
        program, arguments = self.programs[index], []
        for parameter, words, buffer in zip(program.parameters, inputs, self.buffers, strict=False):
            self.cpu.write_words(buffer, words)
            arguments.append(words[0] if parameter.kind is Kind.BIT else buffer)
        out = self.buffers[-1 if overlap is None else overlap]
        self.cpu.call(self.names[index], [out, *arguments])
        return [
            int.from_bytes(self.cpu.read(out + self.size * i, self.size), "little")
            for i in range(len(program.result.words))
        ]
