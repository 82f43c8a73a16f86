"""Running lifted code on symbols, so that its fixed loops and its calls become one expression.

Every address must come out constant. Where a branch depends on the inputs, both sides run until
they meet again, and what they left different becomes a select.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Protocol

from . import Step, lift_run, rules_of
from .expressions import Expressions, Site
from .ir import NONE, REGISTER_BYTES, Check, Lifted, NotUnderstood, Op
from .machines import MACHINES

MOST_INSTRUCTIONS = 200_000
_MOST_OPEN_BRANCHES = 40
_RUN_BYTES = 512
_EXIT = -1  # of a function, in its graph of control flow

Cells = dict[int, tuple[int, int]]  # for each byte, a node and which of its bytes


class Program(Protocol):
    """Loaded code, with the memory around it."""

    def read(self, address: int, length: int) -> bytes:
        """Return what is there, which is short where nothing is loaded."""

    def is_writable(self, address: int) -> bool: ...

    def instruction_set(self, address: int) -> str: ...


class Stuck(NotUnderstood):
    """The run cannot go on from the instruction at `site`."""

    def __init__(self, message: str, site: Site) -> None:
        super().__init__(message)
        self.site = site


class _TooLong(Stuck):
    pass


@dataclass
class _State:
    counter: int
    registers: Cells = field(default_factory=dict)
    memory: Cells = field(default_factory=dict)
    calls: tuple[tuple[int, int], ...] = ()  # innermost first: each call, and where it returns to
    path: dict[int, bool] = field(default_factory=dict)  # the conditions of the open branches


class Unrolling:
    """One call. Set its registers and memory, `run` it, and `load` its results.

    `traps` has the condition of each path that could not be followed, such as that of a failed
    assertion. The results hold only for inputs that make all of them false.
    """

    def __init__(self, program: Program, entry: int, scratch: list[range]) -> None:
        """`scratch` is the memory that the code may write, beside its own variables."""
        self.graph = Expressions()
        self.traps: list[tuple[int, Stuck]] = []
        self.variables: set[int] = set()  # writable bytes that were read as they were loaded
        self.counts = Counter[str]()  # of instructions, products, and sums that take a carry in
        self._program, self._scratch = program, scratch
        self._numbers = MACHINES[program.instruction_set(entry)].numbers
        self._carries = frozenset(self._numbers.get(flag) for flag in ("CF", "OF", "CY"))
        self._state = _State(entry)
        self.changed: dict[int, Site] = {}  # the variables that it writes, by byte
        self._runs: dict[int, list[Step]] = {}
        self._flow: dict[int, list[int]] = {}

    def put(self, register: str, value: int) -> None:
        self._write(self._state.registers, self._numbers[register] * REGISTER_BYTES, value)

    def store(self, address: int, value: int) -> None:
        self._write(self._state.memory, address, value)

    def load(self, address: int, size: int) -> int:
        return self._read(self._state, self._state.memory, address, size)

    def run(self, finish: int) -> None:
        """Run until the code returns to `finish`, or raise Stuck."""
        self._state.calls = ((finish, finish),)
        self._state = self._advance(self._state, finish, 0)
        if kept := self.variables & self.changed.keys():
            raise Stuck("it keeps state from one call to the next", self.changed[min(kept)])

    def _advance(self, state: _State, goal: int, depth: int) -> _State:
        """Run until `goal` is reached with `depth` calls open."""
        g = self.graph
        while len(state.calls) >= depth:
            for address, lifted, *_ in self._run_at(state, goal, depth):
                g.site = (address, *(call for call, _ in state.calls[:-1]))
                self.counts.update(_kinds(lifted, self._carries))
                if self.counts["instructions"] > MOST_INSTRUCTIONS:
                    raise _TooLong(f"it runs over {MOST_INSTRUCTIONS:,} instructions", g.site)
                state.counter = address + lifted.size
                if jump := self._execute(state, lifted):
                    state = self._jump(state, address, *jump)
            if (state.counter, len(state.calls)) == (goal, depth):
                return state
        raise Stuck("the sides of a branch do not meet again", g.site)

    def _run_at(self, state: _State, goal: int, depth: int) -> Iterator[Step]:
        try:
            run = (
                []
                if (state.counter, len(state.calls)) == (goal, depth)
                else self._lifted(state.counter)
            )
        except NotUnderstood as error:
            site = (state.counter, *(call for call, _ in state.calls[:-1]))
            raise Stuck(f"the lifter does not understand {error}", site) from None
        for step in run:
            if (step.address, len(state.calls)) == (goal, depth):
                return
            yield step

    def _lifted(self, address: int) -> list[Step]:
        if address not in self._runs:
            kind, code = (
                self._program.instruction_set(address),
                self._program.read(address, _RUN_BYTES),
            )
            self._runs[address] = lift_run(kind, code, address, for_values=True)
        return self._runs[address]

    def _execute(self, state: _State, lifted: Lifted) -> tuple[int, int, bool] | None:
        """Apply an instruction. Of a jump, return the target, the guard and if it is a call."""
        g, jump, puts = self.graph, None, []
        values = [NONE] * (len(lifted.nodes) + 1)  # NONE finds the spare
        is_first_access = True
        for index, node in enumerate(lifted.nodes):
            a, b, c = values[node.a], values[node.b], values[node.c]
            if node.op in (Op.LOAD, Op.STORE) and is_first_access:
                self._check_alignment(a, lifted.size)
                is_first_access = False
            if node.op is Op.PUT:
                puts.append((node.imm, a))
            elif node.op is Op.STORE:
                self._store(state, a, b, c)
            elif node.op is Op.JUMP:
                if jump:
                    raise Stuck("an instruction has two targets", g.site)
                jump = a, b, bool(node.imm)
            elif node.op in (Op.CHECK, Op.REQUEST):
                divides = node.op is Op.CHECK and node.imm == Check.DIVISION
                if divides and (state.path or a not in g.constants):
                    raise Stuck("a division may trap", g.site)
            elif not node.is_exact:
                values[index] = g.opaque(
                    node.size, "the lifter has no exact rule for an instruction"
                )
            elif node.op is Op.GET:
                values[index] = self._read(state, state.registers, node.imm, node.size)
            elif node.op is Op.LOAD:
                is_skipped = g.constants.get(b) == 0
                values[index] = (
                    g.const(0, node.size) if is_skipped else self._load(state, a, node.size)
                )
            else:
                values[index] = g.copy(node, a, b, c)
        for place, value in puts:
            self._write(state.registers, place, value)
        return jump

    def _load(self, state: _State, address: int, size: int) -> int:
        g = self.graph
        if g.is_choice(address):
            node = g.nodes[address]
            return g.select(node.a, *(self._load(state, each, size) for each in (node.b, node.c)))
        start = self._fixed(address, "an address")
        for at in range(start, start + size):
            is_own = at in state.memory or any(at in each for each in self._scratch)
            if not (is_own or self._program.read(at, 1)):
                raise Stuck("it reads outside its operands", g.site)
        return self._read(state, state.memory, start, size)

    def _check_alignment(self, address: int, length: int) -> None:
        g, counter = self.graph, self.graph.site[0]
        if self._program.instruction_set(counter) == "x86_64":
            needed = rules_of("x86_64").alignment(self._program.read(counter, length))
            if needed > 1 and self._fixed(address, "an address") % needed:
                raise Stuck("it needs an aligned address, and has none", g.site)

    def _store(self, state: _State, address: int, guard: int, value: int) -> None:
        g = self.graph
        if g.constants.get(guard) == 0:
            return
        start, size = self._fixed(address, "an address"), g.size(value)
        if not any(start in each and start + size - 1 in each for each in self._scratch):
            if not all(map(self._program.is_writable, range(start, start + size))):
                raise Stuck("it writes outside its output", g.site)
            self.changed |= dict.fromkeys(range(start, start + size), g.site)
        if guard not in g.constants:
            value = g.select(guard, value, self._read(state, state.memory, start, size))
        self._write(state.memory, start, value)

    def _fixed(self, value: int, what: str) -> int:
        if value not in self.graph.constants:
            raise Stuck(f"{what} is not the same for all inputs", self.graph.site)
        return self.graph.constants[value]

    def _write(self, cells: Cells, start: int, value: int) -> None:
        for n in range(self.graph.size(value)):
            cells[start + n] = value, n

    def _read(self, state: _State, cells: Cells, start: int, size: int) -> int:
        g, parts, at, end = self.graph, [], start, start + size
        while at < end:
            if at not in cells:
                count = next((n for n in range(at, end) if n in cells), end) - at
                parts.append(self._initial(cells is state.memory, at, count))
            else:
                (node, first), count = cells[at], 1
                while at + count < end and cells.get(at + count) == (node, first + count):
                    count += 1
                while (choice := g.nodes[node]).op is Op.SELECT and choice.a in state.path:
                    node = choice.b if state.path[choice.a] else choice.c
                parts.append(g.extract(node, first, count))
            at += count
        return g.join(parts)

    def _initial(self, is_memory: bool, start: int, size: int) -> int:
        content = self._program.read(start, size) if is_memory else b""
        if len(content) < size:
            return self.graph.opaque(
                size, f"it reads {'memory' if is_memory else 'a register'} that nothing set"
            )
        self.variables.update(filter(self._program.is_writable, range(start, start + size)))
        return self.graph.const(int.from_bytes(content, "little"), size)

    def _jump(self, state: _State, address: int, target: int, guard: int, is_call: bool) -> _State:
        g = self.graph
        condition, is_plain = g.literal(guard)
        known = g.constants.get(condition, state.path.get(condition))
        if known is None:
            return self._branch(state, address, target, guard, is_call)
        if bool(known) == is_plain:
            following, state.counter = state.counter, self._fixed(target, "the target of a jump")
            if is_call and state.counter != following:
                state.calls = ((address, following), *state.calls)
            elif state.counter == state.calls[0][1]:
                state.calls = state.calls[1:]
        return state

    def _branch(
        self, state: _State, address: int, target: int, guard: int, is_call: bool
    ) -> _State:
        g, (condition, _) = self.graph, self.graph.literal(guard)
        if condition in g.doubtful:
            raise Stuck("it branches on something other than its operands", g.site)
        if len(state.path) >= _MOST_OPEN_BRANCHES:
            raise _TooLong("a loop runs as often as its inputs say", g.site)
        join, depth = self._meeting_point(address), len(state.calls)
        goal = (state.calls[0][1], depth - 1) if join == _EXIT else (join, depth)
        sides, failures = [], []
        for truth in (True, False):
            path = state.path | {condition: truth}
            side = replace(state, registers={**state.registers}, memory={**state.memory}, path=path)
            try:
                sides.append(
                    self._advance(self._jump(side, address, target, guard, is_call), *goal)
                )
            except _TooLong:
                raise
            except Stuck as failure:
                reached = g.true
                for node, holds in path.items():
                    reached = g.both(reached, node if holds else g.negate(node))
                failures.append((reached, failure))
        if not sides:
            raise failures[0][1]
        self.traps += failures
        g.site = (address, *(call for call, _ in state.calls[:-1]))
        if len(sides) == 2:
            self._merge(condition, *sides)
        return replace(sides[0], path=state.path)

    def _merge(self, condition: int, yes: _State, no: _State) -> None:
        """Leave in `yes` what either side computed."""
        for ours, theirs in ((yes.registers, no.registers), (yes.memory, no.memory)):
            differing = sorted({at for at, _ in ours.items() ^ theirs.items()})
            done = -1
            for start in differing:
                if start <= done:
                    continue
                size = max(self._extent(cells, start) for cells in (ours, theirs))
                pair = self._read(yes, ours, start, size), self._read(no, theirs, start, size)
                self._write(ours, start, self.graph.select(condition, *pair))
                done = start + size - 1

    def _extent(self, cells: Cells, start: int) -> int:
        """Return how many bytes from `start` on are of one value."""
        node, first = cells.get(start, (NONE, 0))
        size = 1
        while cells.get(start + size) == (node, first + size):
            size += 1
        return size

    def _meeting_point(self, branch: int) -> int:
        """Return the first instruction on every path from a branch to the end of its function.

        This is its immediate post-dominator. A wrong answer makes the run stuck, never wrong.
        """
        path = self._path_to_exit(branch, _EXIT - 1) or []
        return next((at for at in path[1:] if self._path_to_exit(branch, at) is None), _EXIT)

    def _path_to_exit(self, start: int, avoided: int) -> list[int] | None:
        before, queue = {start: start}, [start]
        for at in queue:
            for following in self._successors(at):
                if following == _EXIT:
                    path = [at]
                    while path[-1] != start:
                        path.append(before[path[-1]])
                    return path[::-1]
                if following not in before and following != avoided:
                    before[following] = at
                    queue.append(following)
        return None

    def _successors(self, address: int) -> list[int]:
        if address not in self._flow:
            try:
                run = self._lifted(address)
            except NotUnderstood:
                return []
            self._flow.update({at: _targets(at, lifted) for at, lifted, *_ in run})
        return self._flow[address]


@lru_cache(1 << 12)
def _kinds(lifted: Lifted, carries: frozenset[int | None]) -> tuple[str, ...]:
    multiplies = any(n.op is Op.CHECK and n.imm == Check.MULTIPLICATION for n in lifted.nodes)
    adds = any(node.op in (Op.ADD, Op.SUB) for node in lifted.nodes)
    takes_carry = adds and not lifted.jumps and not carries.isdisjoint(lifted.registers(Op.GET))
    return ("instructions", *["products"] * multiplies, *["carries"] * takes_carry)


def _targets(address: int, lifted: Lifted) -> list[int]:
    """Return where control can go from an instruction, stepping over calls."""
    nodes, following = lifted.nodes, [address + lifted.size]
    for jump in (node for node in nodes if node.op is Op.JUMP and not node.imm):
        target = nodes[jump.a].imm if nodes[jump.a].op is Op.CONST else _EXIT
        return [target] if nodes[jump.b].op is Op.CONST else [*following, target]
    return following
