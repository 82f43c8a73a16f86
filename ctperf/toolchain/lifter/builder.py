"""The state of the machine while one instruction is lifted: registers, temporaries and memory."""

from collections.abc import Iterator
from functools import cache

import pypcode

from .graph import Graph
from .ir import MAX_BYTES, NONE, REGISTER_BYTES, Check, Lifted, Node, NotUnderstood, Op
from .machines import Machine

# Writes in the order made: the first byte in one of SLEIGH's spaces, the end, and the value.
Writes = list[tuple[int, int, int]]


class Layout:
    """Where SLEIGH's space of registers holds those of a machine."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.context = pypcode.Context(machine.language)
        self.named = {name: (at.offset, at.size) for name, at in self.context.registers.items()}
        # For each byte, its number in GET and PUT, and how many bytes of its register are left.
        self.bytes = {
            self.named[each.name][0] + n: (number * REGISTER_BYTES + n, each.size - n)
            for number, each in enumerate(machine.registers)
            for n in range(each.size)
        }


@cache
def layout_of(machine: Machine) -> Layout:
    return Layout(machine)


class Builder(Graph):
    """All effects happen only if `guard` is true. `for_values` is as in `lift_run`.

    `places` are the addresses that become Op.PLACED, in the order of its `imm`.
    """

    def __init__(
        self, layout: Layout, *, for_values: bool = False, places: tuple[int, ...] = ()
    ) -> None:
        self._places = places
        super().__init__()
        self.layout, self.guard, self.for_values = layout, self.true, for_values
        self.registers: Writes = []
        self.temporaries: Writes = []
        self.touches_memory = False
        self._memory: dict[tuple[int, int, int], int] = {}  # by address, size and guard
        self._has_stored = False
        self._guarded: dict[tuple[int, int], int] = {}  # what a select is, where its guard holds

    def const(self, value: int, size: int) -> int:
        if value in self._places and size == self.layout.machine.word_bytes:
            return self.shared(Node(Op.PLACED, size, imm=self._places.index(value)))
        return super().const(value, size)

    def get(self, name: str) -> int:
        return self.read(self.registers, *self.layout.named[name])

    def put(self, name: str, value: int, start: int = 0) -> None:
        self.write(self.registers, self.layout.named[name][0] + start, value)

    def get_part(self, name: str, start: int, size: int) -> int:
        return self.read(self.registers, self.layout.named[name][0] + start, size)

    def read(self, writes: Writes, start: int, size: int) -> int:
        if (value := self._read(writes, start, start + size, len(writes))) == NONE:
            raise NotUnderstood
        return value

    def write(self, writes: Writes, start: int, value: int) -> None:
        end = start + self.nodes[value].size
        if (guard := self.guard) != self.true:
            self.guard = self.true  # The old value counts where the guard does not hold.
            if (old := self._read(writes, start, end, len(writes))) != NONE:
                value, new = self.select(guard, value, old), value
                self._guarded[value, guard] = new
            self.guard = guard
        writes.append((start, end, value))

    def _read(self, writes: Writes, start: int, end: int, count: int) -> int:
        """Return what the first `count` writes leave there, or NONE if that is undefined."""
        for index in range(count - 1, -1, -1):
            low, high, value = writes[index]
            if low < end and start < high:
                value = self._guarded.get((value, self.guard), value)
                if low == start and high == end:
                    return value
                first, last = max(low, start), min(high, end)
                parts = [self.extract(value, first - low, last - first)]
                parts[:0] = [self._read(writes, start, low, index)] if start < low else []
                parts += [self._read(writes, high, end, index)] if high < end else []
                return NONE if NONE in parts else self.join(parts)
        if writes is not self.registers or start not in self.layout.bytes:
            return NONE
        place, room = self.layout.bytes[start]
        if end - start > room:
            return NONE
        is_exact = bool(self.layout.machine.registers[place // REGISTER_BYTES].source)
        return self.shared(Node(Op.GET, end - start, NONE, NONE, NONE, place, is_exact))

    def load(self, address: int, size: int, *, is_exact: bool = True) -> int:
        """A load that is not exact reads nothing, so part of it may lie in unmapped memory."""
        key = address, size, self.guard
        if key not in self._memory:
            # Memory is read before the instruction runs, so it lacks this one's earlier stores.
            is_exact &= not self._has_stored
            node = Node(
                Op.LOAD,
                size,
                self._address(address),
                self.guard,
                NONE,
                self._reveals_guard,
                is_exact,
            )
            self._memory[key] = self.append(node)
        return self._memory[key]

    def store(self, address: int, value: int) -> None:
        size, is_exact = self.size(value), self.is_exact(value)
        self.append(
            Node(
                Op.STORE,
                size,
                self._address(address),
                self.guard,
                value,
                self._reveals_guard,
                is_exact,
            )
        )
        self._memory, self._has_stored = {(address, size, self.guard): value}, True

    @property
    def _reveals_guard(self) -> Check:
        """A vector's mask was checked as an address. Any other guard is as good as a branch."""
        mask = Node(Op.CHECK, 0, self.guard, self.true, NONE, Check.ADDRESS)
        return Check.ADDRESS if mask in self._numbers else Check.BRANCH

    def _address(self, address: int) -> int:
        if not (self.is_exact(address) and self.is_exact(self.guard)):
            raise NotUnderstood
        self.touches_memory = True
        return address

    def check(self, kind: Check, *values: int) -> None:
        """Note that timing may reveal these values, and whether this happened at all."""
        self.touches_memory |= kind is Check.ADDRESS
        guard = self.guard if self.is_exact(self.guard) else self.true
        for value, condition in ((self.guard, self.true), *((each, guard) for each in values)):
            if value not in self.constants:
                self.shared(Node(Op.CHECK, 0, value, condition, NONE, kind))

    def jump(self, target: int, *, is_call: bool = False) -> None:
        if not self.is_exact(self.guard):
            raise NotUnderstood
        self.append(Node(Op.JUMP, 0, target, self.guard, NONE, is_call, self.is_exact(target)))

    def request(self, register: str) -> None:
        self.append(Node(Op.REQUEST, 0, self.get(register)))

    def is_written(self, name: str) -> bool:
        start = self.layout.named[name][0]
        return any(low <= start < high for low, high, _ in self.registers)

    def inputs(self) -> list[int]:
        """Return all that the instruction has read so far."""
        return [n for n, node in enumerate(self.nodes) if node.op in (Op.GET, Op.LOAD)]

    def finish(self, size: int) -> Lifted:
        self.guard = self.true
        for start, end in self._written():
            value, place = (
                self.read(self.registers, start, end - start),
                self.layout.bytes[start][0],
            )
            self.append(Node(Op.PUT, end - start, value, NONE, NONE, place, self.is_exact(value)))
        return Lifted(size, tuple(self._with_jump_checked_first()))

    def _with_jump_checked_first(self) -> list[Node]:
        """A jump's condition is fixed on this path. If that is noted before the selects that it
        guards, a conditional return leaves no doubt about the stack pointer."""
        nodes = self.nodes
        guard = next((node.b for node in nodes if node.op is Op.JUMP), self.true)
        if guard == self.true or not any(node.op is Op.SELECT for node in nodes):
            return nodes
        if nodes[guard].op is Op.XOR and nodes[guard].b == self.true:
            guard = nodes[guard].a

        def moved(node: Node) -> Node:
            a, b, c = (n + (n > guard) for n in (node.a, node.b, node.c))
            return node._replace(a=a, b=b, c=c)

        check = Node(Op.CHECK, 0, guard, self.true, NONE, Check.BRANCH)
        return [*nodes[: guard + 1], check, *map(moved, nodes[guard + 1 :])]

    def _written(self) -> Iterator[tuple[int, int]]:
        """Yield the written bytes of the machine's registers, in runs that do not overlap."""
        done = 0
        for start, end in sorted({each[:2] for each in self.registers}, key=_widest_first):
            start = max(start, done)
            while start < end and start in self.layout.bytes:
                done = min(end, start + min(self.layout.bytes[start][1], MAX_BYTES))
                yield start, done
                start = done


def _widest_first(span: tuple[int, int]) -> tuple[int, int]:
    return span[0], -span[1]
