"""Search for faster orders of the library's own assembly, and keep the winners for its build."""

import sys
from argparse import ArgumentParser

from ... import codegen, output
from ...codegen.tiers import ORDERS
from ...errors import Error, InvalidInput
from ..emit import orders
from ..emit.narrowing import narrowed
from . import improve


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
        found = improve(programs[name], f"{given.curve} {name}", orders.load(ORDERS), given.seconds)
        output.write(ORDERS, orders.dumps(found))
        kept = found.get(orders.digest(narrowed(programs[name])))
        print(kept.note if kept else f"{given.curve} {name}: nothing beat the written order")


if __name__ == "__main__":
    try:
        main()
    except Error as error:
        sys.exit(str(error))
