"""The scheduling of rounds, with a fake program in place of processes."""

import random
from dataclasses import replace

import pytest

from dhbench.constant_time.leakage import THRESHOLD, welch_t
from dhbench.host.machine import Cores
from dhbench.host.process import Interrupted
from dhbench.host.progress import Progress
from dhbench.results import stats
from dhbench.results.faults import wrong
from dhbench.timing.contest import Contest
from dhbench.timing.gating import Meter, QuietLevel
from dhbench.timing.journal import Journal
from dhbench.timing.lanes import Lanes, separate_cores
from dhbench.timing.plan import FULL, QUICK
from dhbench.timing.rounds import Timer
from dhbench.timing.subject import Script, Subject
from dhbench.timing.survey import Survey

METER = Meter("tsc", "calibrated-cycles", 10**9, laps=50)


class FakeProgram:
    """`rounds` gives the cycles and the probe's level for each round, by its number and core."""

    def __init__(self, rounds, log=None):
        self.rounds, self.seeds, self.log = rounds, [], log if log is not None else []

    def ask(self, requests, core):
        cycles, level = self.rounds(len(self.seeds), core)
        self.seeds.append(requests[1])
        self.log.append(self)
        probes = f"20000 {round(5000 * level)} " * 2
        sample = f"sample shared {round(cycles)} {round(cycles)} . {probes}".split()
        return [[], [sample] * 16 + [["waited", "0"]]]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DHBENCH_CACHE", str(tmp_path))


def script(name, **repeats):
    return Script(name, lambda seed: [seed], lambda answers: None, repeats)


def measure(*programs, plan=FULL, level=1.0, competes=False, contest=False):
    subjects = [Subject(script(str(n)), program, competes) for n, program in enumerate(programs)]
    survey = Survey([], METER, Cores((1, 0), None), QuietLevel(level), [], None)
    contests = [Contest(subjects, ["shared"])] if contest else []
    Timer(survey, plan, 7, Journal("test")).measure(subjects, Progress(), contests)
    return subjects


def steady(number, core):
    return 1000, 1.0


def test_rounds_are_added_until_the_interval_is_tight():
    rng = random.Random(1)
    calm, jumpy = measure(FakeProgram(steady), FakeProgram(lambda *_: (rng.gauss(1000, 99), 1)))
    assert (calm.rounds("quote"), jumpy.rounds("quote")) == (FULL.depth.fewest, FULL.depth.most)


def test_rounds_are_shuffled_and_each_has_fresh_keys():
    log = []
    programs = [FakeProgram(steady, log) for _ in range(5)]
    measure(*programs)
    assert len({tuple(log[i : i + 5]) for i in range(0, len(log), 5)}) > 1
    assert len({seed for program in programs for seed in program.seeds}) == len(log)


def test_luck_in_choosing_is_not_quoted():
    lucky = FakeProgram(lambda number, _: (900 if number in (3, 4, 5) else 1000, 1))
    (subject,) = measure(lucky, competes=True)
    assert subject.choosing_score("shared") == 900
    assert subject.timing("shared").estimate == 1000


def test_a_fast_build_on_a_contested_core_beats_a_slow_one_on_a_quiet_core():
    fast, slow = measure(
        FakeProgram(lambda *_: (1400, 1.9)),
        FakeProgram(lambda *_: (2300, 1.0)),
        plan=replace(FULL, wait_seconds=0),
        competes=True,
    )
    assert (fast.clean_rounds("choose"), slow.clean_rounds("choose")) == (0, FULL.choosing)
    assert fast.choosing_score("shared") < slow.choosing_score("shared")


def test_builds_are_chosen_by_the_time_of_one_repeat():
    subject = Subject(script("fast", shared=8), FakeProgram(steady), competes=True)
    subject.add_round("choose", "shared 1000 1000 . 20000 5000 20000 5000\n" * 4, METER, 1.0)
    assert subject.choosing_score("shared") == 125


def test_a_build_with_no_clean_choosing_round_gets_more_turns():
    quiet_at_last = FakeProgram(lambda number, _: (1700, 1.9) if 3 <= number < 8 else (1000, 1.0))
    (subject,) = measure(quiet_at_last, plan=replace(FULL, wait_seconds=0), competes=True)
    assert subject.choosing_score("shared") == 1000


def test_a_contested_core_is_left_for_another():
    (subject,) = measure(FakeProgram(lambda _, core: (1700, 1.9) if core else (1000, 1.0)))
    assert (subject.timing("shared").estimate, subject.timing("shared").noisy) == (1000, False)


def test_once_the_budget_is_spent_the_row_says_noisy():
    (subject,) = measure(FakeProgram(lambda *_: (1700, 1.9)), plan=replace(FULL, wait_seconds=0.01))
    assert subject.timing("shared").noisy
    assert subject.timing("shared").low <= 1000


def test_earlier_rounds_are_judged_again_when_true_quiet_shows():
    program = FakeProgram(lambda number, _: (1400, 1.4) if number < 2 else (1000, 1.0))
    (subject,) = measure(program, level=1.4)
    assert subject.series["shared"].rounds[0].gates == "c" * 16
    assert subject.timing("shared").estimate == 1000


def test_a_failure_during_timing_voids_that_subject_alone():
    def fails_later(number, core):
        if number == 3:
            raise wrong("the two sides disagree")
        return 1, 1.0

    bad, good = measure(FakeProgram(fails_later), FakeProgram(steady))
    assert (bad.fault.status, bad.timing("shared")) == ("wrong", None)
    assert good.timing("shared").estimate == 1000


def test_an_interrupted_run_resumes_its_rounds():
    def stops(number, core):
        if number == 4:
            raise Interrupted
        return 1000, 1.0

    with pytest.raises(Interrupted):
        measure(FakeProgram(stops))
    again = FakeProgram(steady)
    measure(again)
    assert len(again.seeds) == FULL.depth.fewest - 4


def taking(cycles, level=1.0):
    return FakeProgram(lambda *_: (cycles, level))


def best_of(subjects):
    return min(subjects, key=lambda subject: subject.choosing_score("shared"))


def test_a_flag_set_that_is_clearly_behind_is_timed_lightly():
    behind, close, leader = subjects = measure(*map(taking, (1200, 1015, 1000)), contest=True)
    assert [each.rounds("choose") for each in subjects] == [0, FULL.choosing, FULL.choosing]
    assert (behind.rounds("quote"), close.rounds("quote")) == (5, FULL.depth.fewest)
    assert best_of(subjects) is leader
    assert not behind.timing("shared").noisy


def test_of_builds_that_are_alike_the_first_stands_and_not_the_luckiest():
    subjects = measure(*map(taking, (2_008_000, 2_000_000, 2_004_000)), contest=True)
    assert best_of(subjects) is subjects[0]
    assert [len(each.program.seeds) for each in subjects] == [FULL.depth.fewest, 3, 3]


def test_a_contest_is_decided_again_when_its_leader_fails():
    def fails_later(number, core):
        if number == 4:
            raise wrong("the two sides disagree")
        return 1000, 1.0

    _, slow, fast = measure(FakeProgram(fails_later), taking(1500), taking(1200), contest=True)
    assert best_of([slow, fast]) is fast
    assert fast.rounds("quote") == FULL.depth.fewest


def test_a_call_that_quiet_never_outlasts_leaves_the_budget_to_others():
    (subject,) = measure(taking(20_000_000, level=1.9))
    assert (len(subject.program.seeds), subject.timing("shared").noisy) == (3, True)


def test_a_small_run_waits_less_than_a_large_one():
    assert [QUICK.for_run_of(n).wait_seconds for n in (1, 40, 1000)] == [10, 20, 30]


@pytest.mark.parametrize(("harmful", "least", "most"), [(False, 0.9, 1), (True, 0, 0.1)])
def test_rounds_run_together_only_where_they_stay_clean(harmful, least, most):
    lanes, widths = Lanes(2), []
    for _ in range(960):
        widths.append(lanes.width)
        lanes.learn(widths[-1], clean=widths[-1] == 1 or not harmful)
    assert least < widths.count(2) / len(widths) < most


def test_two_threads_of_one_core_never_time_together(tmp_path):
    for number, siblings in enumerate(["0,2", "1,3", "0,2", "1,3"]):
        (tmp_path / f"cpu/cpu{number}/topology").mkdir(parents=True)
        (tmp_path / f"cpu/cpu{number}/topology/thread_siblings_list").write_text(siblings)
    assert separate_cores([3, 2, 1, 0], tmp_path) == [3, 2]


@pytest.mark.parametrize(("shift", "leaks"), [(0, False), (60, True), (50_000, True)])
def test_the_leakage_statistic_sees_a_shift_through_noise(shift, leaks):
    rng = random.Random(5)

    def times(centre):
        return [round(rng.gauss(centre, 40) * rng.choice([1, 1, 1.6])) for _ in range(3000)]

    assert (abs(welch_t(times(90_000 + shift), times(90_000))) > THRESHOLD) == leaks


def test_a_settled_subject_is_not_summed_up_again_for_the_rounds_of_another(monkeypatch):
    summed, summarise = [], stats.summarise
    monkeypatch.setattr(stats, "summarise", lambda n, s: summed.append(n) or summarise(n, s))
    settled, restless = measure(
        FakeProgram(steady), FakeProgram(lambda number, core: (1000 + 300 * (number % 2), 1.0))
    )
    assert restless.rounds("quote") > 2 * settled.rounds("quote")
    assert summed.count("0/shared") <= settled.rounds("quote")
