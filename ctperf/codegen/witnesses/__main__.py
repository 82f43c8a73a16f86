"""Update the committed witnesses: FOLDER [NAME...]. An old one stays while it covers a goal."""

import sys
from pathlib import Path

from ... import output
from ...limbs.proof.inputs.search import BUDGET
from ...limbs.witness.solver import solve
from .committed import Subject, Witnesses, admitted, read, subjects


def solved(subject: Subject, old: Witnesses) -> Witnesses:
    witnesses: Witnesses = {}
    for program in subject.programs:
        kept = witnesses.setdefault(program.name, [])
        known = admitted(program, [*kept, *old.get(program.name, [])])
        vectors = solve(program, budget=2 * BUDGET, known=known).vectors
        kept += [vector.inputs for vector in vectors if vector.inputs not in kept]
    return {operation: sorted(inputs) for operation, inputs in witnesses.items()}


def main(folder: Path, names: list[str]) -> None:
    if unknown := [name for name in names if name not in subjects()]:
        sys.exit(f"{unknown[0]} is not one of {', '.join(subjects())}")
    if not folder.is_dir():
        sys.exit(f"{folder} is not a folder")
    for name in names or subjects():
        subject, path = subjects()[name], folder / f"{name}.json"
        witnesses = solved(subject, read(path) if path.exists() else {})
        output.write(path, subject.render(witnesses).encode())
        print(f"{name}: {sum(map(len, witnesses.values()))} witnesses", flush=True)
        for coverage in subject.assess(witnesses):
            for gap in coverage.gaps():
                print(f"    {coverage.program.name}: {gap}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
