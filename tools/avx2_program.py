"""Straight-line code on vectors of four doubles, and its translation to AVX2 assembly."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

REGISTERS = 16
# A value that needs no store is evicted as if its next use were this many operations later.
STORE_DISTANCE = 30


@dataclass(frozen=True)
class Constant:
    name: str
    lanes: tuple[float, ...]


@dataclass(frozen=True)
class Memory:
    address: str


@dataclass(frozen=True, eq=False)
class Operation:
    """Stands for its own result."""

    kind: str
    operands: tuple["Value", ...] = ()
    stage: str = ""


Value = Constant | Memory | Operation


@dataclass
class Program:
    """A loop body. Each output becomes the input of the same index."""

    state: list[Value] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    # What the operations now being emitted are part of; it becomes their comment.
    stage: str = ""

    def inputs(self, count: int) -> list[Value]:
        self.state = [Operation("input") for _ in range(count)]
        return self.state

    def emit(self, kind: str, *operands: Value) -> Value:
        self.operations.append(Operation(kind, operands, self.stage))
        return self.operations[-1]

    def constants(self) -> list[Constant]:
        used = (value for operation in self.operations for value in operation.operands)
        return list(dict.fromkeys(value for value in used if isinstance(value, Constant)))


# Each has the destination last. The operand that may be in memory is {1}, or {0} if it is alone.
TEMPLATES = {
    "add": "vaddpd {1}, {0}",
    "sub": "vsubpd {1}, {0}",
    "mul": "vmulpd {1}, {0}",
    "addsub": "vaddsubpd {1}, {0}",
    "blend": "vblendvpd {2}, {1}, {0}",
    "swap_lanes": "vpermilpd $5, {0}",
    "swap_halves": "vperm2f128 $1, {0}, {0}",
    "broadcast": "vbroadcastsd {0}",
}


class Allocator:
    """Assigns registers in one pass over the operations, taken in the given order.

    The state enters and leaves in the first registers. Spills go to 32(%rsp) and above.
    """

    def __init__(self, program: Program, order: Sequence[int]) -> None:
        self.lines: list[str] = []
        self.stage = ""
        self.held: list[Value | None] = list(program.state)
        self.held += [None] * (REGISTERS - len(program.state))
        self.spilled: dict[Value, str] = {}
        self.uses: dict[Value, list[int]] = {}
        if sorted(order) != list(range(len(program.operations))):
            raise ValueError(
                f"the order must list each of {len(program.operations)} operations once"
            )
        operations = [program.operations[index] for index in order]
        for time, operation in enumerate(operations):
            for value in dict.fromkeys(operation.operands):
                self.uses.setdefault(value, []).append(time)
        for value in program.outputs:
            self.uses.setdefault(value, []).append(len(operations))
        for operation in operations:
            self.translate(operation)
        self.stage = "state for the next step"
        self.place(program.outputs)

    def write(self, text: str, destination: str) -> None:
        self.lines.append(f"    {text + ', ' + destination:<52}/* {self.stage} */")

    def where(self, value: Value) -> str:
        if value in self.held:
            return f"%ymm{self.held.index(value)}"
        if isinstance(value, Constant):
            return f".L{value.name}(%rip)"
        if isinstance(value, Memory):
            return value.address
        if value not in self.spilled:
            raise ValueError("the order uses a value before it is computed")
        return self.spilled[value]

    def in_memory(self, value: Value) -> bool:
        return not isinstance(value, Operation) or value in self.spilled

    def victim(self, keep: Collection[Value]) -> Value | None:
        """What to give up for a register: nothing, or the value whose next use is furthest away."""
        if None in self.held:
            return None
        return max(
            (value for value in self.held if value is not None and value not in keep),
            key=lambda value: self.uses[value][0] + STORE_DISTANCE * self.in_memory(value),
        )

    def free_register(self, keep: Collection[Value]) -> int:
        victim = self.victim(keep)
        if victim is not None and not self.in_memory(victim):
            self.spilled[victim] = f"{32 * (len(self.spilled) + 1)}(%rsp)"
            self.write(f"vmovapd {self.where(victim)}", self.spilled[victim])
        return self.held.index(victim)

    def worth_loading(self, value: Value, keep: Collection[Value]) -> bool:
        """A memory operand costs as much as an operation, so keep what will be used again."""
        if not self.uses[value]:
            return False
        victim = self.victim(keep)
        return victim is None or (
            self.in_memory(victim) and self.uses[victim][0] > self.uses[value][0]
        )

    def load(self, value: Value, keep: Collection[Value]) -> None:
        if value not in self.held:
            register = self.free_register(keep)
            self.write(f"vmovapd {self.where(value)}", f"%ymm{register}")
            self.held[register] = value

    def expendable(self, value: Value) -> bool:
        """Whether it is in a register that this operation may overwrite."""
        return value in self.held and not self.uses[value]

    def translate(self, operation: Operation) -> None:
        self.stage = operation.stage
        operands = list(operation.operands)
        for value in set(operands):
            self.uses[value].pop(0)
        for value in operands:
            if self.worth_loading(value, operands):
                self.load(value, operands)
        if operation.kind in ("fmadd", "fmsub"):
            register = self.fused(operation.kind, operands)
        else:
            register = self.plain(operation.kind, operands)
        for value in operands:
            if self.expendable(value):
                self.held[self.held.index(value)] = None
        self.held[register] = operation

    def plain(self, kind: str, operands: list[Value]) -> int:
        if kind in ("add", "mul") and operands[0] not in self.held:
            operands.reverse()
        if kind != "broadcast":
            for value in operands[::2]:
                self.load(value, operands)
        dying = [self.held.index(value) for value in operands if self.expendable(value)]
        register = dying[0] if dying else self.free_register(operands)
        self.write(TEMPLATES[kind].format(*map(self.where, operands)), f"%ymm{register}")
        return register

    def fused(self, kind: str, operands: list[Value]) -> int:
        """These overwrite an operand: one that is done with, or else a copy."""
        choices = [i for i in (2, 0, 1) if self.expendable(operands[i])]
        choices += [i for i in (2, 0, 1) if operands[i] not in self.held]
        target = (*choices, 2)[0]
        first, second = (value for i, value in enumerate(operands) if i != target)
        if first not in self.held and second not in self.held:
            self.load(first, operands)
        if self.expendable(operands[target]):
            register = self.held.index(operands[target])
        else:
            register = self.free_register(operands)
            self.write(f"vmovapd {self.where(operands[target])}", f"%ymm{register}")
        form = "231" if target == 2 else "213"
        if first not in self.held:
            first, second = second, first
            form = "231" if target == 2 else "132"
        self.write(f"v{kind}{form}pd {self.where(second)}, {self.where(first)}", f"%ymm{register}")
        return register

    def place(self, outputs: Sequence[Value]) -> None:
        for register, value in enumerate(outputs):
            if self.held[register] is value:
                continue
            if (other := self.held[register]) is not None:
                spare = self.held.index(None, len(outputs))
                self.write(f"vmovapd %ymm{register}", f"%ymm{spare}")
                self.held[spare], self.held[register] = other, None
            self.write(f"vmovapd {self.where(value)}", f"%ymm{register}")
            if value in self.held:
                self.held[self.held.index(value)] = None
            self.held[register] = value
