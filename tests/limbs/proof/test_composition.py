"""Formulas: a plan that misuses a part, or an inlining that strays from it, is not proved."""

from dataclasses import replace

import pytest

from ctperf.limbs.emit.c import CModule
from ctperf.limbs.formulas import edwards, ladder, powers
from ctperf.limbs.formulas.plan import Plan
from ctperf.limbs.ir.words import Op, Step
from ctperf.limbs.proof import prove_module
from ctperf.limbs.proof.__main__ import main
from ctperf.limbs.proof.composition import prove_composition
from ctperf.limbs.strategies import Folded, Montgomery, Unsaturated
from support import faults

P = 2**255 - 19
NARROW = Unsaturated(P, 10, word=32)


def first(plan, name):
    return next(i for i, action in enumerate(plan.actions) if action.routine.name == name)


def change(plan, position, **changes):
    plan.actions[position] = replace(plan.actions[position], **changes)


def reason(plan, inlined=None):
    proof = prove_composition(plan, inlined)
    assert not proof.proved
    return proof.reason


@pytest.mark.parametrize("field", [NARROW, Folded(P), Montgomery(P)], ids=repr)
def test_plans_are_proved(field):
    for formula in (edwards.point_add, edwards.point_from_affine, ladder.step_formula(486662)):
        plan = Plan(formula, field)
        assert prove_composition(plan, plan.inline()).proved


def test_a_missing_reduction(monkeypatch):
    monkeypatch.setattr(Plan, "_fit", lambda self, slot, allowed: slot)
    assert "beyond its bounds" in reason(Plan(edwards.point_double, NARROW))
    assert "output may leave" in reason(Plan(edwards.point_from_affine, NARROW))


def test_swapped_operands():
    plan = Plan(edwards.point_add, NARROW)
    position = first(plan, "sub_lazy")
    change(plan, position, sources=plan.actions[position].sources[::-1])
    assert "compute the formula" in reason(plan)


def test_a_wrong_operation_constant_or_count():
    plan = Plan(ladder.step_formula(486662), NARROW)
    change(plan, first(plan, "mul121666"), routine=NARROW.program("mul_small", factor=121665))
    assert "compute the formula" in reason(plan)

    plan = Plan(edwards.addend_formula(12345**9), NARROW)
    plan.constants = {slot: value + 1 for slot, value in plan.constants.items()}
    assert "compute the formula" in reason(plan)

    plan = Plan(powers.power("inverse", P - 2), NARROW)
    assert prove_composition(plan).proved
    change(plan, first(plan, "square_one"), times=2)
    assert "compute the formula" in reason(plan)


def test_a_repeated_call_must_take_its_own_results():
    plan = Plan(ladder.step_formula(486662), NARROW)
    change(plan, first(plan, "add_lazy"), times=2)
    assert "beyond its bounds" in reason(plan)


def test_a_part_of_another_layout():
    plan = Plan(edwards.point_double, Montgomery(P))
    change(plan, first(plan, "sqr"), routine=Folded(P).program("sqr"))
    assert "another field or layout" in reason(plan)


def test_unfaithful_inlining():
    plan = Plan(edwards.point_double, Folded(P))
    inlined = plan.inline()
    assert "end to end" in reason(plan, next(faults.dropped_carries(inlined)))
    step = inlined.steps[0]
    claiming = faults.with_step(inlined, 0, step, Step(Op.ZERO, (), step.results[-1:]))
    assert "end to end" in reason(plan, claiming)
    assert "other bounds" in reason(plan, Plan(edwards.point_from_affine, Folded(P)).inline())


def test_a_module_must_account_for_all_that_it_uses():
    module = CModule(Folded(P))
    module.parts = [part for part in module.parts if part.name != "sub_lazy"]
    module.shared.append(("fe_mul", module.programs["fe_sqr"]))
    reasons = {proof.reason for proof in prove_module(module)}
    assert "it uses sub_lazy, which is not among the parts" in reasons
    assert "it stands for two programs that differ" in reasons


def test_the_command_fails_on_a_faulty_module(capsys):
    class Careless(Folded):
        def reduce(self, b, x):
            return x.limbs

    assert main([("good.h", CModule(Folded(P)))]) == 0
    assert main([("bad.h", CModule(Careless(P)))]) == 1
    assert "reduce: refuted (out is outside its bounds)" in capsys.readouterr().out
