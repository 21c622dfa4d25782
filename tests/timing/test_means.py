"""The mean of an operation that varies, with a simulated program in place of processes."""

import random
import statistics
from dataclasses import replace

import pytest

from dhbench.host.machine import Cores
from dhbench.host.progress import Progress, Task
from dhbench.results import stats
from dhbench.results.ranking import tie
from dhbench.results.records import Round, Series
from dhbench.timing.contest import Contest
from dhbench.timing.gating import Meter, QuietLevel
from dhbench.timing.journal import Journal
from dhbench.timing.plan import QUICK
from dhbench.timing.rounds import Timer
from dhbench.timing.subject import Inputs, Script, Subject
from dhbench.timing.survey import Survey

METER = Meter("tsc", "calibrated-cycles", 10**9, laps=50)


def attempts(number):
    """As in ML-DSA-65: one attempt in five succeeds."""
    rng, count = random.Random(number), 1
    while rng.random() >= 0.2:
        count += 1
    return count


def signer(speed=1.0):
    return lambda number: speed * (100_000 + 50_000 * attempts(number))


class Simulated:
    """`cost` gives an input's cycles. `disturb` turns those into cycles, an event and a level."""

    def __init__(self, cost, disturb=None, seed=0):
        self.cost, self.rng, self.timed = cost, random.Random(seed), []
        self.disturb = disturb or (lambda cycles, rng: (cycles, ".", 1))

    def ask(self, requests, core):
        _, _, every, _, *numbers = (
            requests[1].split() if requests[1].startswith("inputs") else [0, 0, "0", 0]
        )
        pace, lines = self.rng.gauss(1, 0.002), []
        for number in numbers[: None if every == "1" else 16] or [""] * 16:
            self.timed.append(number)
            cost = self.cost(int(number) if number else self.rng.getrandbits(30))
            cycles, event, level = self.disturb(pace * cost, self.rng)
            name, probes = f"sign:{number}".rstrip(":"), f"20000 {round(5000 * level)} " * 2
            lines.append(f"sample {name} {cycles:.0f} {cycles:.0f} {event} {probes}".split())
        return [[], lines]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DHBENCH_CACHE", str(tmp_path))


def measure(*programs, checksums="cccc", rivals=False, may_vary=True, repeatable=True, seed=7):
    subjects = []
    for number, program in enumerate(programs):
        inputs = Inputs("primitive", ["sign"], repeatable, checksums[number] * repeatable)
        script = Script(str(number), lambda seed: [seed], lambda _: None, {"sign": 1})
        subjects.append(Subject(replace(script, may_vary=may_vary, inputs=inputs), program))
    survey = Survey([], METER, Cores((1, 0), None), QuietLevel(1.0), [], None)
    contests = [Contest(subjects, ["sign"])] if rivals else []
    journal = Journal("test")
    Timer(survey, replace(QUICK, wait_seconds=0), seed, journal).measure(
        subjects, Progress(), contests
    )
    journal.discard()
    return [subject.timing("sign") for subject in subjects]


def mean_of(cost, count=QUICK.mean_inputs):
    return statistics.fmean(map(cost, range(count)))


def test_the_figure_is_the_mean_and_the_quartiles_stand_beside_it():
    (timing,) = measure(Simulated(signer()))
    assert timing.statistic == "mean"
    assert timing.estimate == pytest.approx(mean_of(signer()), rel=0.005)
    assert timing.low < 350_000 < timing.high < 1.08 * timing.estimate
    assert 150_000 < timing.q1 < 220_000 < 400_000 < timing.q3 < 500_000


def test_no_time_left_is_given_before_the_means_are_planned(monkeypatch):
    shown = []
    monkeypatch.setattr(Task, "report", lambda _, outlook: shown.append(outlook()))
    measure(Simulated(signer()), Simulated(signer(2)))
    totals = [total for _, total, words in shown if "left" in words]
    assert totals and shown[0][1] < 0.8 * shown[-1][1] <= min(totals)


def test_long_calls_count_in_full_though_they_are_disturbed_more_often():
    def disturb(cycles, rng):
        return (cycles * 1.01, "i", 1) if rng.random() < cycles / 600_000 else (cycles, ".", 1)

    (timing,) = measure(Simulated(signer(), disturb))
    assert timing.estimate == pytest.approx(mean_of(signer()), rel=0.01)
    assert not timing.noisy


def test_a_rare_long_call_is_found_though_it_is_never_kept():
    def cost(number):
        return 3_000_000 if number % 10 == 0 else 100_000

    (timing,) = measure(Simulated(cost, lambda cycles, _: (cycles, ".i"[cycles > 1e6], 1)))
    assert timing.estimate == pytest.approx(mean_of(cost), rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_noise_does_not_make_a_steady_operation_vary(seed):
    def disturb(cycles, rng):
        kinds = [(cycles, ".", 1), (cycles * 1.6, ".", 1.9), (cycles * 40, "i", 1)]
        return rng.choices([*kinds, (cycles * 3, ".", 1)], [60, 35, 3, 2])[0]

    (timing,) = measure(Simulated(lambda _: 100_000, disturb, seed))
    assert (timing.statistic, timing.estimate) == ("median", pytest.approx(100_000, rel=0.01))


def test_one_call_in_twenty_that_takes_three_times_as_long_gives_a_mean():
    def cost(number):
        return 300_000 if number % 20 == 0 else 100_000

    (timing,) = measure(Simulated(cost))
    assert timing.estimate == pytest.approx(mean_of(cost), rel=0.005)


def test_an_input_that_was_unlucky_in_every_try_leaves_no_mean_behind():
    unlucky = []

    def cost(number):
        unlucky.append(number)
        return 500_000 if number == unlucky[0] else 100_000

    (timing,) = measure(Simulated(cost))
    assert len(unlucky) > QUICK.mean_inputs
    assert timing.statistic == "median"


def test_code_with_randomness_of_its_own_gets_a_mean_though_no_sample_is_kept():
    program = Simulated(signer(), lambda cycles, _: (cycles, "i", 1))
    assert measure(program, repeatable=False)[0].statistic == "mean"


def test_on_a_core_that_is_never_quiet_the_mean_is_noisy_and_reaches_the_truth():
    (timing,) = measure(Simulated(signer(), lambda cycles, _: (cycles * 1.6, ".", 1.9)))
    assert (timing.statistic, timing.noisy) == ("mean", True)
    assert timing.low < mean_of(signer())


def test_the_same_inputs_tell_apart_what_the_intervals_could_not():
    speeds = (1, 1, 1.02, 1.02)
    programs = [Simulated(signer(speed), seed=seed) for seed, speed in enumerate(speeds)]
    first, twin, slower, other_bytes = measure(*programs, checksums="cccd")
    assert slower.low < first.estimate
    assert (tie(first, twin), tie(first, slower), tie(first, other_bytes)) == (True, False, True)


def test_two_runs_share_the_inputs_of_a_mean_and_no_others():
    programs = [Simulated(signer()), Simulated(signer(1.02))]
    (old,), (new,) = (measure(each, seed=seed) for seed, each in enumerate(programs))
    assert set(programs[0].timed) & set(programs[1].timed) == set(map(str, range(512)))
    assert 1 < stats.ratio(new, old)[1] < 1.02


def test_only_the_best_flag_set_gets_every_input():
    timings = measure(*(Simulated(signer(speed)) for speed in (1.03, 1, 1.06)), rivals=True)
    assert [each.inputs.rpartition("/")[2] for each in timings] == ["64", "512", "64"]


def test_a_slow_implementation_shortens_the_list_for_its_whole_primitive():
    timings = measure(Simulated(signer()), Simulated(signer(100)))
    assert timings[0].inputs == timings[1].inputs
    assert int(timings[0].inputs.rpartition("/")[2]) in (64, 128)


def test_code_with_randomness_of_its_own_is_never_tried_twice():
    rng = random.Random(1)
    program = Simulated(
        lambda _: signer()(rng.getrandbits(30)), lambda cycles, _: (cycles, ".i"[cycles > 6e5], 1)
    )
    (timing,) = measure(program, repeatable=False)
    assert len(set(program.timed)) == len(program.timed)
    assert timing.low < 350_000 < timing.high
    assert timing.estimate == pytest.approx(350_000, rel=0.08)


def test_a_scheme_that_is_not_expected_to_vary_still_gets_a_mean():
    varying, steady = measure(Simulated(signer()), Simulated(lambda _: 1000), may_vary=False)
    assert (varying.statistic, steady.statistic) == ("mean", "median")
    assert varying.estimate == pytest.approx(mean_of(signer()), rel=0.005)


@pytest.mark.parametrize("count", [32, 256])
def test_the_interval_covers_the_mean_of_a_long_tail(count):
    rng, covered = random.Random(count), 0
    for _ in range(400):
        values = [round(1 + rng.expovariate(1e-5)) for _ in range(count)]
        rounds = [Round(values=values, gates="." * count, inputs=list(range(count)))]
        timing = stats.summarise("", Series(unit="cycles", mean_of=count, rounds=rounds))
        covered += timing.low <= 100_000 <= timing.high
    assert 0.93 <= covered / 400 <= 0.99


def test_a_stored_median_of_calls_that_vary_is_not_set_against_a_mean():
    (mean,) = measure(Simulated(signer()))
    values = [round(signer()(number)) for number in range(48)]
    rounds = [Round(values=values[at : at + 16], gates="." * 16) for at in (0, 16, 32)]
    stored = stats.summarise("old", Series(unit="cycles", may_vary=True, rounds=rounds))
    steady = stored.model_copy(update={"q1": stored.estimate, "q3": stored.estimate})
    assert stored.statistic == "median"
    assert (stats.are_alike(mean, stored), stats.are_alike(mean, steady)) == (False, True)
