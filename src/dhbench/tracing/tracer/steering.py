"""Steering one call from each exit of the copied code to the next, until it ends."""

from typing import Literal

from dhbench.tracing.architecture import Architecture, Slot
from dhbench.tracing.plan import Plan, PlannedCall
from dhbench.tracing.report import Obstacle
from dhbench.tracing.tracer import system_calls
from dhbench.tracing.tracer.copies import Copies, Exit
from dhbench.tracing.tracer.follower import Event, Follower
from dhbench.tracing.tracer.forcing import Detour
from dhbench.tracing.tracer.paths import Paths
from dhbench.tracing.tracer.region import Command, Region
from dhbench.tracing.tracer.replay import Replay
from dhbench.tracing.tracer.supply import Supply
from dhbench.tracing.tracer.traced_process import TracedProcess

_STANDARD_ERROR = 2


class ObstacleError(Exception):
    def __init__(self, obstacle: Obstacle, address: int, detail: str = "") -> None:
        self.obstacle, self.address, self.detail = obstacle, address, detail


class _DiesError(Exception):
    """A forced call is about to end the process."""


class Steering:
    def __init__(
        self,
        machine: Architecture,
        plan: Plan,
        region: Region,
        replay: Replay,
        process: TracedProcess,
        copies: Copies,
        follower: Follower,
    ) -> None:
        self._machine, self._plan, self._region, self._replay = machine, plan, region, replay
        self._process, self._copies, self._follower = process, copies, follower
        self._control = region.control
        self._paths = Paths(follower.follow, replay.alike)
        # These three belong to the current call.
        self._supply, self._drawn = Supply(b""), 0
        self._detour: Detour | None = None

    def setting(self, call: PlannedCall) -> tuple[object, ...]:
        """All that a call's path depends on besides the contents of its buffers."""
        buffers = ((each.address, each.length) for each in self._control.arguments)
        return call.operation, call.refuses, *buffers

    def steer(self, call: PlannedCall) -> tuple[int, int]:
        """Gives the followed call that stands for this one, and the bytes that this one drew."""
        self._supply, self._drawn = Supply(self._plan.salt + call.supply), 0
        self._detour = Detour(call.forcing, self._replay) if call.forcing else None
        if not self._follows_all:
            self._paths.start(always=call.always)
        self._log(Event("start", setting=self.setting(call)))
        if self._detour:
            self._force(self._detour)
        else:
            try:
                self._run()
            finally:
                # What it did before an obstacle may already show a leak.
                self._log(Event("return"))
        last = len(self._follower.report.followed) - 1
        return last if self._follows_all else self._paths.twin, self._drawn

    @property
    def _follows_all(self) -> bool:
        return self._plan.mode != "taint" or self._detour is not None

    def _log(self, event: Event) -> None:
        add = self._follower.follow if self._follows_all else self._paths.add
        add(self._region.take_log(), event)

    def _force(self, detour: Detour) -> None:
        for each in self._copies.exits:
            if self._is_held(each):
                self._copies.unlink(each)
        ending: Literal["dies", "returns", "unknown"] = "returns"
        try:
            self._run()
        except _DiesError:
            ending = "dies"
        except ObstacleError:
            ending = "unknown"
        self._log(Event("return"))
        self._follower.report.followed[-1].forced = detour.result(ending)

    def _is_held(self, jump: Exit) -> bool:
        """Whether the jump is one way of the branch that is still to be forced."""
        detour = self._detour
        if not (jump.branch and detour) or detour.taken:
            return False
        return self._process.location(jump.branch) == detour.forcing.branch

    def _run(self) -> None:
        control, copies = self._control, self._copies
        address = control.function
        while address != control.return_address:
            control.jump = control.base + copies.copy_of(address)
            self._process.order(Command.RUN)
            if control.died:
                self._region.take_log()  # It may end within a block.
                raise ObstacleError(Obstacle.CRASH, control.function)
            address = self._after(copies.exits[control.exit])
        if overall := copies.obstacle():
            raise ObstacleError(overall, control.function)

    def _after(self, left: Exit) -> int:
        """Does what an exit calls for, and gives the address to go on at."""
        address, detour = left.address, self._detour
        if left.kind == "jump":
            if detour and self._is_held(left):
                self._log(Event("more"))
                return detour.way_from(left)
            self._copies.link(left)
        elif left.kind == "indirect":
            address = self._control.target
            self._region.add_lookup(address, self._copies.copy_of(address))
        elif left.kind == "full":
            self._log(Event("more"))
            if detour and detour.is_endless():
                raise ObstacleError(Obstacle.CRASH, address)
        elif left.kind == "syscall":
            self._system_call(address)
            address += self._machine.convention.system_call_bytes
        elif left.kind == "random":
            address += self._random_instruction(address)
        elif left.kind == "not-modelled":
            code = self._process.read_code(address)
            if detour and self._machine.is_trap(code):
                raise _DiesError
            raise ObstacleError(Obstacle.INSTRUCTION if code else Obstacle.CHANGING_CODE, address)
        elif address != self._control.return_address:
            address = self._call_harness(address)
        return address

    def _call_harness(self, function: int) -> int:
        """Stands in for randombytes or crypto_declassify, and gives the return address."""
        control, convention = self._control, self._machine.convention
        handed = convention.arguments[:2]
        address, length = (control.registers[each] for each in handed)
        event = Event("declassify", memory=(address, length), handed=_slots(*handed))
        if function == control.randombytes:
            self._process.order(Command.DRAW)
            self._drawn += length
            event = event._replace(kind="draw", secret=True, changed=_slots(convention.result))
        back = self._machine.leave_function(control, self._process.read)
        self._log(event._replace(at=back - 1))
        return back

    def _random_instruction(self, address: int) -> int:
        """Stands in for one, and gives its length."""
        word = int.from_bytes(self._take_random(8), "little")
        length, changed = self._machine.give_random(
            self._control, self._process.read_code(address), word
        )
        secret = self._plan.secrecy.from_system
        self._log(Event("draw", address, changed=tuple(changed), secret=secret))
        return length

    def _take_random(self, length: int) -> bytes:
        self._drawn += length * self._plan.secrecy.from_system
        return self._supply.take(length)

    def _system_call(self, address: int) -> None:
        registers, convention = self._control.registers, self._machine.convention
        number, process = registers[convention.system_number], self._process
        name = convention.system_calls.get(number, f"number {number}")
        arguments = [registers[each] for each in convention.system_arguments]
        event = Event("syscall", address, changed=_slots(*convention.system_changes))
        if self._is_dying(name, arguments):
            process.order(Command.SYSCALL)
            self._log(event)
            return
        call = self._allowed(name, arguments, address)
        sent = system_calls.sent(call, arguments, process.read)
        process.order(Command.SYSCALL)
        filled = system_calls.overwritten(name, arguments, registers[convention.result])
        if random := system_calls.is_random(name, arguments, process.file_behind):
            process.write(filled[0], self._take_random(filled[1]))
        handed = _slots(convention.system_number, *convention.system_arguments[: call.arguments])
        secret = random and self._plan.secrecy.from_system
        self._log(event._replace(memory=filled, handed=handed, sent=sent, secret=secret))

    def _is_dying(self, name: str, arguments: list[int]) -> bool:
        """Whether a forced call makes a system call that is part of giving up."""
        if not ((detour := self._detour) and detour.taken):
            return False
        if system_calls.ends_the_process(name, arguments):
            raise _DiesError
        if self._plan.prints_stack and (name, arguments[0]) == ("write", _STANDARD_ERROR):
            self._log(Event("more"))
            detour.settle()
        detour.gave_up |= name in system_calls.WHILE_DYING
        return name in system_calls.WHILE_DYING

    def _allowed(self, name: str, arguments: list[int], address: int) -> system_calls.SystemCall:
        if system_calls.involves_threads(name, arguments):
            raise ObstacleError(Obstacle.THREADS, address)
        call = system_calls.ALLOWED.get(name)
        if call is None or system_calls.hides_data(name, arguments):
            raise ObstacleError(Obstacle.SYSTEM_CALL, address, name)
        start, end = arguments[0], arguments[0] + arguments[1]
        remaps = name in ("mmap", "munmap") and start
        if remaps and any(m.start < end and start < m.end for m in self._process.mappings):
            raise ObstacleError(Obstacle.CHANGING_CODE, address)
        return call


def _slots(*registers: int) -> tuple[Slot, ...]:
    return tuple(Slot(8 * number, 8) for number in registers)
