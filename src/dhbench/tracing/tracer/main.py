"""The tracer's process: `main LIBRARY ARCHITECTURE PLAN [EMULATOR...] PROGRAM REPLY_DESCRIPTOR`.

It starts the program, which takes its requests as always, and has each traced call steered. Its
report is the last of the replies, so a report that is there at all is whole.
"""

import contextlib
import ctypes
import gc
import json
import os
import pickle
import signal
import sys
from pathlib import Path

from dhbench.tracing.architecture import Architecture, architecture
from dhbench.tracing.plan import Plan
from dhbench.tracing.report import SKIPPED, Obstacle, Report
from dhbench.tracing.tracer.copies import Orders
from dhbench.tracing.tracer.follower import Follower
from dhbench.tracing.tracer.region import LOG, Command, Region
from dhbench.tracing.tracer.replay import Replay
from dhbench.tracing.tracer.residue import Residues
from dhbench.tracing.tracer.steering import ObstacleError, Steering
from dhbench.tracing.tracer.traced_process import EndedError, TracedProcess
from dhbench.tracing.tracer.values import Values

_NOT_HELD = 2**64 - 1
# However long its calls are, so many paths of an operation are followed.
_FEWEST_PATHS = 16


class Tracer:
    def __init__(
        self, library: ctypes.CDLL, machine: Architecture, plan: Plan, command: list[str]
    ) -> None:
        self._machine, self._plan = machine, plan
        self._region, self._replay, self._values = Region(), Replay(library), Values(library, plan)
        self._control = self._region.control
        self.process = TracedProcess(command, self._region, plan.memory)
        self._follower = Follower(plan, self._control, self._replay, self.process, self._values)
        self._residues = Residues(machine, self._region, self._replay, self.process)

    def run(self) -> Report:
        report = self._follower.report
        try:
            with contextlib.suppress(EndedError):
                self.process.wait()
                steering = self._start(report)
                while True:
                    self._next_call(steering, report)
                    self.process.order(Command.FINISH)
        except ObstacleError as error:
            code = self.process.read_code(error.address)[:15]
            report.obstacle, report.obstacle_detail = error.obstacle, error.detail
            report.obstacle_at = self.process.location(error.address), code.hex()
        ran = {each.path for each in self.process.mappings if each.path.startswith("/")}
        report.modules = sorted(ran)
        return self._follower.finish()

    def _start(self, report: Report) -> Steering:
        control, plan, location = self._control, self._plan, self.process.location
        control.cursor = control.base + LOG
        control.forget_replacements(lambda address: location(address)[0])
        report.features = self._machine.features(self._region) if self.process.emulated else []
        if control.threads_held == _NOT_HELD:
            raise ObstacleError(Obstacle.THREADS, control.function)
        report.threads_held = control.threads_held
        handled = {number for number in range(1, 65) if control.handled >> (number - 1) & 1}
        if plan.mode == "taint" and (own := handled - set(plan.runtime_signals)):
            raise ObstacleError(Obstacle.SIGNAL_HANDLER, control.function, str(min(own)))
        if plan.mode == "taint" and self.process.shares_a_file():
            raise ObstacleError(Obstacle.SHARED_FILE, control.function)

        orders = Orders(plan.mode)
        if numbers := self._values.numbers:
            orders = orders._replace(watched=lambda address: numbers.get(location(address)))
        if forced := {call.forcing.branch for call in plan.calls if call.forcing}:
            orders = orders._replace(forced=lambda address: location(address) in forced)
        copies = self._machine.copies(self._region, self._replay, self.process.read_code, orders)
        parts = self._region, self._replay, self.process, copies, self._follower
        return Steering(self._machine, plan, *parts)

    def _next_call(self, steering: Steering, report: Report) -> None:
        call, followed = self._follower.call, len(report.followed)
        if not call.always and self._has_seen_enough(call.operation, report):
            twin, drawn = SKIPPED, 0
        else:
            twin, drawn = steering.steer(call)
            if self._plan.sweeps:
                kind, is_new = (call.operation, call.refuses), len(report.followed) > followed
                self._residues.after(report, kind, steering.setting(call), followed=is_new)
        report.twins.append(twin)
        report.drawn.append(drawn)

    def _has_seen_enough(self, operation: str, report: Report) -> bool:
        follower, patience = self._follower, self._plan.patience
        if patience is None or operation not in follower.varying:
            return False
        paths = sum(
            self._plan.calls[each.number].operation == operation for each in report.followed
        )
        return follower.bytes_followed[operation] > patience and paths >= _FEWEST_PATHS


def main(library: str, machine: str, plan: str, *command: str) -> None:
    # It keeps nearly all that it makes, so collecting would only take time.
    gc.disable()
    planned = pickle.loads(Path(plan).read_bytes())
    tracer = Tracer(ctypes.CDLL(library), architecture(machine), planned, list(command))
    report = tracer.run()
    status = tracer.process.end()
    with os.fdopen(int(command[-1]), "w") as replies:
        replies.write(f"\nreport {json.dumps(report, default=vars)}\n")
    if status < 0:
        signal.raise_signal(-status)
    sys.stderr.flush()
    # Freeing all that it has made would take a while.
    os._exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
