"""Why a trace with no site left in it may still prove nothing."""

from collections.abc import Iterable

from dhbench.constant_time.sites import NamedSite
from dhbench.constant_time.verdict import Verdict, not_checked
from dhbench.tracing.architecture import architecture
from dhbench.tracing.report import Obstacle, Report
from dhbench.tracing.steps import Sink
from dhbench.tracing.symbols import symbolise
from dhbench.tracing.trace import Trace
from dhbench.tracing.trial import Trial

# These are no leaks in themselves, but the taint cannot be followed past them.
LOST_IN = (Sink.ROUNDING, Sink.SYSTEM_CALL)
_OBSTACLES = {
    Obstacle.THREADS: "it starts or waits for another thread or process",
    Obstacle.INSTRUCTION: "the native checker does not model {instruction} at {place}",
    Obstacle.SYSTEM_CALL: "the native checker does not model a system call ({detail}) at {place}",
    Obstacle.CHANGING_CODE: "it makes or unloads code as it runs",
    Obstacle.MMX_WITH_X87: "the native checker does not model MMX and x87 in one program",
    Obstacle.SIGNAL_HANDLER: "it has a handler for signal {detail}, which would run untraced",
    Obstacle.SHARED_FILE: "it can write to a file through memory, which the taint does not follow",
    Obstacle.CRASH: "it crashes under the tracer",
}


def doubt(trial: Trial, trace: Trace, sites: Iterable[NamedSite]) -> Verdict | None:
    report = trace.report
    assert report
    if report.obstacle:
        threads = report.obstacle == Obstacle.THREADS
        return not_checked(_obstacle(trial, report), lasting=not trace.transient, try_next=threads)
    # Any thread but a runtime's idle ones may do part of the work when it is let run.
    if report.threads_held and not trial.program.toolchain.runtime.idle_threads:
        return not_checked("it keeps other threads", try_next=True)
    if lost := next((site for site in sites if site.sink in LOST_IN), None):
        return not_checked(f"a secret goes into {lost.sink} at {lost.frames[0]}")
    if trace.shortfall:
        return not_checked(trace.shortfall, lasting=not trace.transient)
    for case, followed, refused in zip(trial.samples, report.followed, trace.refused, strict=False):
        if refused or not case.operation.secrets:
            continue
        for name, (secret, reached) in zip(case.operation.outputs, followed.outputs, strict=True):
            # A public output may have been declassified, or found to be public, on its way.
            if not (reached or (not secret and (followed.claims or followed.first_public))):
                function = case.operation.function
                return not_checked(f"the secret's taint does not reach {name} in {function}")
    return None


def _obstacle(trial: Trial, report: Report) -> str:
    assert report.obstacle and report.obstacle_at
    program, (location, code) = trial.program, report.obstacle_at
    machine = architecture(program.toolchain.architecture)
    extension = machine.extension(bytes.fromhex(code))
    return _OBSTACLES[report.obstacle].format(
        instruction=f"an instruction of {extension},"
        if extension
        else f"`{machine.text(bytes.fromhex(code))}`",
        place=symbolise([location], program.path)[location][0],
        detail=report.obstacle_detail,
    )
