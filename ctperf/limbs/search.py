"""Autotune the schedules of the library's x86-64 assembly, and store the winners for its build."""

import sys
from argparse import ArgumentParser

from .. import codegen, output
from ..codegen.backends import SCHEDULES
from ..errors import Error, InvalidInput
from .cost.autotune import autotune
from .emit import schedules
from .emit.narrowing import narrowed


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("curve", help="such as bls381")
    parser.add_argument("functions", nargs="+", metavar="function", help="such as fp_mul")
    parser.add_argument("--seconds", type=float, default=60, help="for each function")
    given = parser.parse_args()
    modules = [module for _, module in codegen.shipped([f"{given.curve}/adx"])]
    programs = {name: program for module in modules for name, program in module.programs.items()}
    if unknown := set(given.functions) - set(programs):
        raise InvalidInput(f"{given.curve} has no {min(unknown)}; it has {', '.join(programs)}")
    for name in given.functions:
        found = autotune(
            programs[name], f"{given.curve} {name}", schedules.load(SCHEDULES), given.seconds
        )
        output.write(SCHEDULES, schedules.dumps(found))
        kept = found.get(schedules.digest(narrowed(programs[name])))
        print(kept.note if kept else f"{given.curve} {name}: nothing beat the written order")


if __name__ == "__main__":
    try:
        main()
    except Error as error:
        sys.exit(str(error))
