"""Ways to damage a word program, and the truth about a small one by running all its inputs."""

from dataclasses import replace
from itertools import product

from ctperf.limbs.ir.interpreter import run, within_bounds
from ctperf.limbs.ir.interval import Interval
from ctperf.limbs.ir.program import Bounds
from ctperf.limbs.ir.words import Op, Step, Word


def every_input(program):
    def values(operand):
        limbs = product(*(range(r.low, r.high + 1) for r in operand.bounds.limbs))
        return [each for each in limbs if within_bounds(operand, each)]

    return product(*map(values, program.inputs))


def is_correct(program):
    return not any(run(program, *inputs).faults for inputs in every_input(program))


def with_step(program, number, *steps):
    return replace(program, steps=(*program.steps[:number], *steps, *program.steps[number + 1 :]))


def with_source(program, number, position, source):
    step = program.steps[number]
    sources = (*step.sources[:position], source, *step.sources[position + 1 :])
    return with_step(program, number, replace(step, sources=sources))


def with_output_bounds(program, bounds):
    operand = replace(program.outputs[0], bounds=bounds)
    return replace(program, result=replace(program.result, operands=(operand,)))


def renamed(program, old, new):
    def swap(words):
        return tuple(new if word == old else word for word in words)

    steps = (replace(s, results=swap(s.results), sources=swap(s.sources)) for s in program.steps)
    outputs = tuple(replace(operand, words=swap(operand.words)) for operand in program.outputs)
    return replace(program, steps=tuple(steps), result=replace(program.result, operands=outputs))


def dropped_carries(program):
    for number, step in enumerate(program.steps):
        if step.op in (Op.ADDC, Op.SUBB) and isinstance(step.sources[2], Word):
            yield with_source(program, number, 2, 0)


def false_claims(program):
    """Each carry or high part is said to be zero."""
    for number, step in enumerate(program.steps):
        if step.op in (Op.ADDC, Op.SUBB, Op.MULX, Op.SHR):
            yield with_step(program, number, step, Step(Op.ZERO, (), step.results[-1:]))


def wrong_constants(program):
    for number, step in enumerate(program.steps):
        for position, source in enumerate(step.sources[:2] if step.op is not Op.SELECT else ()):
            if isinstance(source, int) and source > 0:
                yield with_source(program, number, position, source - 1)


def wrong_operands(program):
    """An operand gives way to the latest other word of its type."""
    words = [word for operand in program.inputs for word in operand.words]
    for number, step in enumerate(program.steps):
        for position, source in enumerate(step.sources):
            others = [w for w in words if isinstance(source, Word) and w.bits == source.bits]
            for other in [word for word in others if word != source][-1:]:
                yield with_source(program, number, position, other)
        words += step.results


def wrong_cuts(program):
    for number, step in enumerate(program.steps):
        if step.op in (Op.SHR, Op.LOW, Op.FUNNEL):
            yield with_step(program, number, replace(step, cut=step.cut - 1))


def narrow_words(program):
    for step in program.steps:
        for word in step.results:
            if word.bits > 1:
                yield renamed(program, word, replace(word, bits=word.bits - 1))


def wrong_selections(program):
    """One condition, wherever it is used, is stuck at 0 or at 1: a final reduction gone wrong."""
    for bit in dict.fromkeys(step.sources[0] for step in program.steps if step.op is Op.SELECT):
        for stuck in (0, 1):
            steps = (
                replace(s, sources=(stuck, *s.sources[1:]))
                if (s.op, s.sources[0]) == (Op.SELECT, bit)
                else s
                for s in program.steps
            )
            yield replace(program, steps=tuple(steps))


def tighter_bounds(program):
    limbs, value = program.outputs[0].bounds.limbs, program.outputs[0].bounds.value
    for allowed in (Interval(1, value.high), Interval(0, value.high - 1)):
        yield with_output_bounds(program, Bounds(limbs, allowed))
    for i, limb in enumerate(limbs):
        lowered = (*limbs[:i], Interval(limb.low, limb.high - 1), *limbs[i + 1 :])
        yield with_output_bounds(program, Bounds(lowered, value))


def looser_inputs(program):
    first, *others = program.parameters
    (operand,) = first.operands
    limbs = [Interval(0, min(2 * r.high + 1, 2**program.word - 1)) for r in operand.bounds.limbs]
    for bounds in (
        Bounds(operand.bounds.limbs, Interval(0, operand.bounds.value.high + 1)),
        Bounds.of_limbs(limbs, operand.offsets),
    ):
        parameter = replace(first, operands=(replace(operand, bounds=bounds),))
        yield replace(program, parameters=(parameter, *others))


KINDS = (
    dropped_carries,
    false_claims,
    wrong_constants,
    wrong_operands,
    wrong_cuts,
    narrow_words,
    wrong_selections,
    tighter_bounds,
    looser_inputs,
)
