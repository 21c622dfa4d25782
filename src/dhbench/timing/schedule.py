"""Which round each program needs next, and how many more it is likely to need."""

import math
from collections import Counter
from collections.abc import Sequence

from dhbench.results.stats import MIN_CLEAN_ROUNDS
from dhbench.timing.averaging import Averaging
from dhbench.timing.contest import Contest
from dhbench.timing.plan import LONG_CALL_SECONDS, SLOW_CALL_SECONDS, Depth, Plan
from dhbench.timing.subject import Role, Subject

CHOOSING_TRIES = 3
# A slow call waits for quiet until this many rounds are spoilt, and two more for each clean one.
SPOILT_ROUNDS = 3


class Schedule:
    def __init__(
        self, plan: Plan, contests: Sequence[Contest], subjects: Sequence[Subject] = ()
    ) -> None:
        self.averaging = Averaging(plan, subjects)
        self._plan, self._contests = plan, contests
        # For each contest that has been decided, the builds that may still win it.
        self._contenders: dict[Contest, list[Subject]] = {}
        self._undecided = {subject for contest in contests for subject in contest.subjects}
        self._unwaited: Counter[tuple[Subject, Role]] = Counter()
        self._spoilt: Counter[tuple[Subject, Role]] = Counter()

    def next_role(self, subject: Subject) -> Role | None:
        if (role := self._usual_role(subject)) or subject.fault or subject in self._undecided:
            return role
        return "average" if self.averaging.rounds_owed(subject) else None

    def _usual_role(self, subject: Subject) -> Role | None:
        if subject.fault:
            return None
        quoted = self._counted(subject, "quote")
        # These come first, so that the budget for waiting goes to keeping figures from being noisy.
        if quoted < MIN_CLEAN_ROUNDS:
            return "quote"
        if subject in self._undecided:
            return None
        if self._choosing_owed(subject):
            return "choose"
        return "quote" if self._quoting_owed(subject) else None

    def rounds_owed(self, subject: Subject) -> int:
        if subject.fault:
            return 0
        usual = self._choosing_owed(subject) + self._quoting_owed(subject)
        return usual or self.averaging.rounds_owed(subject)

    @property
    def is_planned(self) -> bool:
        """Whether the rounds owed are about all that will be needed."""
        return not (self._undecided or self.averaging.may_add_rounds)

    def decide_means(self) -> None:
        winners = {contest.winner() for contest in self._contenders}
        beaten = {each for contest in self._contenders for each in contest.subjects} - winners
        self.averaging.decide(
            lambda each: each in self._undecided or bool(self._usual_role(each)),
            {each for each in beaten if each},
        )

    def decide_contests(self) -> None:
        """Those whose builds all have a first figure, and again those that have lost a build."""
        for contest in self._contests:
            ready = all(
                each.fault or self._counted(each, "quote") >= MIN_CLEAN_ROUNDS
                for each in contest.subjects
            )
            standing = self._contenders.get(contest)
            if ready and (standing is None or any(each.fault for each in standing)):
                self._contenders[contest] = contest.contenders()
        # Two revisions share a subject where they have the same code, so it may be in two contests.
        undecided = (each for each in self._contests if each not in self._contenders)
        self._undecided = {subject for contest in undecided for subject in contest.subjects}
        groups = self._contenders.values()
        in_the_running = {subject for group in groups for subject in group}
        rivals = {subject for group in groups if len(group) > 1 for subject in group}
        for subject in {each for contest in self._contenders for each in contest.subjects}:
            subject.outrun, subject.competes = subject not in in_the_running, subject in rivals

    def is_worth_waiting_for(self, subject: Subject) -> bool:
        """False where quiet keeps coming, but does not last as long as the subject's calls."""
        if subject.call_seconds < (LONG_CALL_SECONDS if subject.outrun else SLOW_CALL_SECONDS):
            return True
        roles: tuple[Role, ...] = ("choose", "quote")
        spoilt = sum(self._spoilt[subject, role] for role in roles)
        return spoilt < SPOILT_ROUNDS + 2 * sum(map(subject.clean_rounds, roles))

    def note_unclean(self, subject: Subject, role: Role, *, waited: bool, whole: bool) -> None:
        """A whole round has samples of every operation."""
        if not waited:
            self._unwaited[subject, role] += 1
        elif whole:
            self._spoilt[subject, role] += 1

    def _counted(self, subject: Subject, role: Role) -> int:
        """Only clean rounds count, until there is no more waiting for them."""
        spoilt = 0 if self.is_worth_waiting_for(subject) else self._spoilt[subject, role]
        return subject.clean_rounds(role) + self._unwaited[subject, role] + spoilt

    def _choosing_owed(self, subject: Subject) -> int:
        if not subject.competes:
            return 0
        # Contested rounds say little about which build is faster, so try longer for a clean one.
        hopeful = not subject.clean_rounds("choose") and self.is_worth_waiting_for(subject)
        counted = self._counted(subject, "choose")
        if counted < self._plan.choosing:
            return self._plan.choosing - counted
        return max(self._plan.choosing * CHOOSING_TRIES - counted, 0) if hopeful else 0

    def _quoting_owed(self, subject: Subject) -> int:
        depth = self._plan.depth_for(subject.call_seconds, outrun=subject.outrun)
        quoted = self._counted(subject, "quote")
        if quoted < depth.fewest:
            return depth.fewest - quoted
        if quoted >= depth.most or not self.is_worth_waiting_for(subject):
            return 0
        return _rounds_to_tighten(subject.margin(), quoted, depth)


def _rounds_to_tighten(margin: float, rounds: int, depth: Depth) -> int:
    """An interval narrows with the square root of the rounds."""
    if margin <= depth.margin:
        return 0
    return math.ceil(min(rounds * (margin / depth.margin) ** 2, depth.most)) - rounds
