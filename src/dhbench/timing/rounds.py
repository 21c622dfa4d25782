"""Timing: shuffled rounds of fresh, pinned processes, until every interval is tight."""

import contextlib
import os
import random
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import cast

from dhbench.harness.program import Answer
from dhbench.host.progress import Progress, duration
from dhbench.results.faults import Failure
from dhbench.timing.averaging import FRESH_INPUTS
from dhbench.timing.contest import Contest
from dhbench.timing.gating import QUIET_BAND
from dhbench.timing.journal import Journal, SavedRound
from dhbench.timing.lanes import Lanes, separate_cores
from dhbench.timing.placement import Placer
from dhbench.timing.plan import Plan
from dhbench.timing.schedule import Schedule
from dhbench.timing.subject import Role, Subject, parse_samples, readings_in
from dhbench.timing.survey import Survey

# One process waits no longer than this for quiet. Then another core gets its turn.
PATIENCE_SECONDS = 0.1


@dataclass(frozen=True)
class _Round:
    subject: Subject
    role: Role
    core: int
    # How many rounds were allowed at once when it began.
    width: int
    patience: float


class Timer:
    def __init__(
        self, survey: Survey, plan: Plan, seed: int, journal: Journal, most_cores: int = 1
    ) -> None:
        self.waited = 0.0
        self._survey, self._plan, self._journal = survey, plan, journal
        self._random = random.Random(seed)
        self._fresh_inputs = random.Random(f"inputs {seed}").choice(FRESH_INPUTS)
        self._free_cores = separate_cores(survey.cores.numbers)
        self._all_cores = os.sched_getaffinity(0)
        # With no probes, nothing would show rounds harming each other.
        self._lanes = Lanes(min(most_cores, len(self._free_cores)) if survey.meter.laps else 1)
        self._subjects: Sequence[Subject] = []
        self._schedule = Schedule(plan, ())
        self._rates: list[float] = []
        self._round_seconds: dict[Subject, float] = {}
        self._owed: dict[Subject, int] = {}
        # The rounds that were not in vain, the seconds that they took, and when the first began.
        self._done, self._worked, self._started = 0, 0.0, 0.0
        self._placer = Placer()

    def measure(
        self, subjects: Sequence[Subject], progress: Progress, contests: Sequence[Contest] = ()
    ) -> None:
        self._subjects, self._schedule = subjects, Schedule(self._plan, contests, subjects)
        self._resume(progress)
        self._started = time.monotonic()
        with (
            progress.task("Timing", 0, still=True) as task,
            contextlib.closing(self._placer),
            ThreadPoolExecutor(len(self._free_cores)) as pool,
        ):
            while pending := self._pending():
                self._random.shuffle(pending)
                self._take_pass(pending, pool, lambda: task.report(self._outlook))

    def units_per_second(self) -> float | None:
        meter = self._survey.meter
        if meter.unit in ("ticks", "ns"):
            return meter.ticks_per_second
        return round(statistics.median(self._rates)) if self._rates else None

    def _resume(self, progress: Progress) -> None:
        named = {subject.script.name: subject for subject in self._subjects}
        entries = [entry for entry in self._journal.read() if entry.subject in named]
        if entries:
            progress.tell(f"Resuming an interrupted run, which had timed {len(entries)} rounds")
        for entry in entries:
            self._record(named[entry.subject], cast(Role, entry.role), entry.samples)

    def _pending(self) -> list[Subject]:
        self._schedule.decide_contests()
        self._schedule.decide_means()
        self._owed = {each: self._schedule.rounds_owed(each) for each in self._subjects}
        return [subject for subject in self._subjects if self._schedule.next_role(subject)]

    def _take_pass(
        self, pending: list[Subject], pool: ThreadPoolExecutor, after_each: Callable[[], None]
    ) -> None:
        """One round of each. Samples are read here, while the core that gave them is idle."""
        running: dict[Future[tuple[list[Answer], float]], _Round] = {}
        while pending or running:
            while pending and len(running) < self._lanes.width:
                subject = pending.pop()
                if role := self._schedule.next_role(subject):
                    core, patience = self._free_cores.pop(0), self._patience(subject)
                    round_ = _Round(subject, role, core, self._lanes.width, patience)
                    running[pool.submit(self._ask, round_, self._requests(round_))] = round_
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                round_ = running.pop(future)
                clean = False
                try:
                    clean = self._finish(round_, *future.result())
                except Failure as failure:
                    fault = failure.fault
                    round_.subject.fault = fault.saying(f"while being timed: {fault.reason}")
                self._free_cores.insert(0 if clean else len(self._free_cores), round_.core)
                self._owed[round_.subject] = self._schedule.rounds_owed(round_.subject)
                after_each()

    def _patience(self, subject: Subject) -> float:
        if not self._schedule.is_worth_waiting_for(subject):
            return 0
        return min(max(self._plan.wait_seconds - self.waited, 0), PATIENCE_SECONDS)

    def _requests(self, round_: _Round) -> list[str]:
        meter, level = self._survey.meter, self._survey.quiet.level or 0
        band = f"{level * (1 - QUIET_BAND)} {level * (1 + QUIET_BAND)}"
        # With no level yet there is nothing to wait for; the round's own probes may show one.
        patience = round_.patience if level else 0
        setting = f"sampler {meter.counter} {meter.laps} {band} {patience * 1e9:.0f}"
        subject, seed = round_.subject, self._random.randbytes(32).hex()
        orders = self._schedule.averaging.orders(subject, round_.role, self._fresh_inputs)
        return [setting, *(order.request for order in orders), *subject.script.requests(seed)]

    def _ask(self, round_: _Round, requests: list[str]) -> tuple[list[Answer], float]:
        # This thread wakes for each reply. Beside other rounds, it must not wake on their cores.
        os.sched_setaffinity(0, {round_.core} if round_.width > 1 else self._all_cores)
        start = time.monotonic()
        with self._placer.placed(round_.subject.program) as program:
            _, *answers = program.ask(requests, core=round_.core)
        return answers, time.monotonic() - start

    def _finish(self, round_: _Round, answers: list[Answer], seconds: float) -> bool:
        """Whether the round was clean. Raises Failure."""
        subject, role = round_.subject, round_.role
        subject.script.inspect(answers)
        lines = [words for answer in answers for words in answer]
        sampled = [words[1:] for words in lines if words[0] == "sample"]
        clean_before = subject.clean_rounds(role)
        if samples := "\n".join(map(" ".join, sampled)):
            self._journal.append(SavedRound(subject.script.name, role, samples))
            self._record(subject, role, samples)

        clean = subject.clean_rounds(role) > clean_before
        if role == "average":
            # Such a round leaves operations out, and no sample of it is taken in vain.
            clean = bool(sampled)
        whole = (
            bool(sampled)
            and {words[0].partition(":")[0] for words in sampled} >= subject.script.repeats.keys()
        )
        waited = sum(int(words[1]) for words in lines if words[0] == "waited") / 1e9
        if role != "average":
            self._lanes.learn(round_.width, clean)
        if whole and role != "average":
            self._round_seconds[subject] = max(seconds - waited, 0)
        if not clean:
            self._schedule.note_unclean(subject, role, waited=bool(round_.patience), whole=whole)
        wasted = round_.patience and not clean
        self.waited += (seconds if wasted else waited) / round_.width
        self._done += not wasted
        self._worked += 0 if wasted else seconds - waited
        return clean

    def _outlook(self) -> tuple[int, int, str]:
        """Rounds done, rounds in all, and the time left in words once that can be foreseen."""
        owed = sum(self._owed.values())
        words = [f"about {duration(self._seconds_left())} left"] if self._is_foreseeable else []
        # When quiet will come cannot be foreseen, so waiting is given as a bound.
        if self.waited >= 1 and (budget := self._plan.wait_seconds - self.waited) > 0:
            words.append(f"waiting for quiet may add {duration(budget)}")
        return self._done, self._done + owed, ", and ".join(words)

    @property
    def _is_foreseeable(self) -> bool:
        seen = self._worked > 0 and len(self._round_seconds) > len(self._subjects) // 2
        return seen and self._schedule.is_planned

    def _seconds_left(self) -> float:
        usual, averaging = statistics.fmean(self._round_seconds.values()), self._schedule.averaging
        work = sum(
            rounds * self._round_seconds.get(each, usual) + averaging.seconds_owed(each)
            for each, rounds in self._owed.items()
            if rounds
        )
        # The pace so far allows for the rounds that run at once, and for the driver's own work.
        return work * max(time.monotonic() - self._started - self.waited, 0) / self._worked

    def _record(self, subject: Subject, role: Role, samples: str) -> None:
        meter, quiet = self._survey.meter, self._survey.quiet
        known, readings = quiet.level, readings_in(samples)
        quiet.learn(readings)
        if quiet.level != known:
            for each in self._subjects:
                each.gate_again(meter, quiet.level)
        subject.add_round(role, samples, meter, quiet.level)

        if meter.unit == "calibrated-cycles":
            clock = statistics.median(map(meter.ticks_per_cycle, readings))
            self._rates += [meter.ticks_per_second / clock] if clock > 0 else []
        else:
            every = (sample for group in parse_samples(samples).values() for sample in group)
            self._rates.append(max(1e9 * s.ticks / max(s.nanoseconds, 1) for s in every))
