"""Following the taint through one call after another, and writing the report."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from dhbench.tracing.architecture import Slot
from dhbench.tracing.plan import Plan, PlannedCall
from dhbench.tracing.report import FollowedCall, Reach, Report
from dhbench.tracing.steps import Sink
from dhbench.tracing.tracer.region import Control, Log
from dhbench.tracing.tracer.replay import Replay
from dhbench.tracing.tracer.traced_process import TracedProcess
from dhbench.tracing.tracer.values import Values

# A branch that only decides a refusal goes no more ways than this.
_FEW_WAYS = 4


class Event(NamedTuple):
    """What happened at the end of a piece of the log."""

    kind: Literal["start", "more", "draw", "declassify", "syscall", "return"]
    # Where the program was.
    at: int = 0
    # The address and length of the memory that was filled or declassified.
    memory: tuple[int, int] = (0, 0)
    # The registers and memory that were handed over, and the registers that were changed.
    handed: tuple[Slot, ...] = ()
    sent: tuple[int, int] = (0, 0)
    changed: tuple[Slot, ...] = ()
    # Whether it has filled that memory, or else the first of those registers, with a secret.
    secret: bool = False
    # For a start, all that sets the call apart.
    setting: tuple[object, ...] = ()


class Follower:
    def __init__(
        self, plan: Plan, control: Control, replay: Replay, process: TracedProcess, values: Values
    ) -> None:
        self.report = Report()
        # How much log has been replayed for each operation, and those in which a site varies.
        self.bytes_followed: Counter[str] = Counter()
        self.varying: set[str] = set()
        self._seen: dict[tuple[str, int], set[int]] = defaultdict(set)
        self._plan, self._control, self._replay = plan, control, replay
        self._process, self._values = process, values
        self._false_claims = {name: set(keys) for name, keys in plan.secrecy.false_claims.items()}
        # In the current call: the uses of each claim, and the outputs that a claim has covered.
        self._uses: Counter[int] = Counter()
        self._reached: set[int] = set()

    @property
    def call(self) -> PlannedCall:
        return self._plan.calls[len(self.report.twins)]

    def follow(self, log: Log, event: Event) -> Log:
        """Gives the log back with its blots."""
        replayed = self._replay.follow(log)
        self.bytes_followed[self.call.operation] += len(log)
        if event.kind == "start":
            self._start()
        elif event.kind == "return":
            self._finish_call()
        elif event.kind != "more":
            self._outside(event)
        return replayed

    def finish(self) -> Report:
        self.report.noted = sorted({code.hex() for _, code in self._replay.noted()})
        if self._plan.mode == "values":
            self.report.public_values = self._values.matches()
        return self.report

    def _start(self) -> None:
        control, replay, call = self._control, self._replay, self.call
        self.report.followed.append(FollowedCall(len(self.report.twins)))
        self._uses, self._reached = Counter(), set()
        replay.begin()
        if self._plan.mode != "taint":
            return
        hidden = call.refuses and call.operation not in self._plan.secrecy.public_in_refusals
        self._values.clean_as_in(None if hidden else call.operation)
        if self._process.in_a_fork:
            replay.rewind()
        replay.clean(control.stack, control.stack_bytes)
        # Inputs come last, so that one on which the output lies is marked as itself.
        for number, each in enumerate(control.arguments):
            replay.clean(each.address, each.length)
            if each.secret and number >= control.outputs:
                replay.taint(each.address, each.length, control.function)
                for start, end in self._plan.secrecy.public_key:
                    replay.clean(each.address + start, end - start)

    def _finish_call(self) -> None:
        control, replay, followed = self._control, self._replay, self.report.followed[-1]
        location = self._process.location
        for ((address, code), sink), number in list(replay.sites.items())[len(self.report.sites) :]:
            callers = [location(each - 1) for each in replay.callers(number)]
            self.report.sites.append(Reach((location(address), code.hex()), sink, address, callers))
        followed.sightings = list(replay.sightings(streaks=self._plan.observes))
        for each in followed.sightings:
            (seen := self._seen[self.call.operation, each.site]).add(each.seen)
            self.varying |= {self.call.operation} if len(seen) > _FEW_WAYS else set()
        followed.instructions = replay.progress.clock
        followed.first_public = replay.progress.first_public
        followed.outputs = [
            (bool(each.secret), n in self._reached or replay.is_tainted(each.address, each.length))
            for n, each in enumerate(control.arguments[: control.outputs])
        ]
        if self._plan.mode == "values":
            outputs = control.arguments[: control.outputs]
            public = [self._process.read(o.address, o.length) for o in outputs if not o.secret]
            self._values.end_call([*public, self.call.public_key])
        elif self.call.always:
            for block, runs in replay.runs():
                codes = " ".join(code.hex() for _, code in block.instructions)
                followed.executed.append((location(block.instructions[0][0]), codes, runs))

    def _outside(self, event: Event) -> None:
        """The program has handed over to the harness or the kernel."""
        replay = self._replay
        if replay.is_tainted(*event.sent) or any(any(replay.taint_of(r)) for r in event.handed):
            sink = Sink.SYSTEM_CALL if event.kind == "syscall" else Sink.ADDRESS
            replay.hit((event.at, b""), sink)
        for slot in event.changed:
            random_word = event.kind == "draw" and event.secret and not event.handed
            replay.mark_slot(slot, secret=random_word and slot == event.changed[0])
        if event.kind == "declassify":
            self._declassify(event)
        elif event.secret:
            replay.taint(*event.memory, event.at)
        else:
            replay.clean(*event.memory)
        if event.kind != "syscall":
            replay.returned()

    def _declassify(self, event: Event) -> None:
        address, length = event.memory
        claimant = event.at + 1 - self._control.declassify
        key = claimant, self._uses[claimant]
        self._uses[claimant] += 1
        if not self._replay.is_tainted(address, length):
            return
        self.report.claimants[claimant] = self._process.location(event.at)
        if key in self._false_claims.get(self.call.operation, ()):
            return
        self.report.followed[-1].claims.append((key, length))
        self._replay.clean(address, length)
        self._reached |= {
            number
            for number, each in enumerate(self._control.arguments)
            if each.address < address + length and address < each.address + each.length
        }
