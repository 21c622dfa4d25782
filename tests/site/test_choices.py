"""Which builds are current on a machine, and which of them the front page chooses."""

import pytest

from dhbench.site.machine import Machine
from dhbench.site.pages.choices import choice_tables, level_of
from dhbench.site.pages.history import steps_of
from dhbench.site.pages.papers import choose_run
from sample_runs import COMPILERS
from site_runs import SOME, add, builds_of, fail, small_run


def choices(*runs):
    return [{row[0].value: row[1].text for row in t.rows} for t in choice_tables(Machine(runs))]


def mulx(*runs):
    return Machine(runs).contenders["curve25519"]["mulx"]


def test_levels():
    bits = (60, 80, 112, 123, 125, 126, 136, 223, 260)
    assert [level_of(each) for each in bits] == [60, 80, 112, 112, 128, 128, 128, 224, 256]


def test_the_choice_is_never_historical_leaky_unchecked_or_wrong():
    run = small_run(primitives=SOME)
    for verdict in ("leak", "not-checked", "not-claimed"):
        for build in add(run, f"curve25519/{verdict}", 1000):
            build.constant_time = verdict
    for build in add(run, "curve25519/wrong", 1000):
        fail(run, build, "wrong", "")
        build.constant_time = "pass"
    assert choices(run) == [{128: "kummer/avx2", 224: "curve448/goldilocks"}]


def test_a_sound_build_stands_in_for_a_best_one_that_leaks():
    run = small_run()
    run.builds[0].constant_time = "leak"
    (table,) = choice_tables(Machine([run]))
    _, choice, shared, *_ = table.rows[0]
    assert shared.value == run.builds[1].shared.estimate
    assert choice.marks == ["other builds leak"]


def test_a_tie_and_a_stronger_rival_are_named():
    run = small_run(primitives=("nistp224", "curve25519"))
    add(run, "curve25519/twin", 100_050)
    (table,) = choice_tables(Machine([run]))
    weaker, tied = (row[-1] for row in table.rows)
    assert weaker.detail.startswith("stronger")
    assert tied.marks == ["tie"]


def test_units_are_chosen_apart():
    runs = small_run(), small_run(day=1, primitives=["kummer"], unit="ns")
    assert choices(*runs) == [{128: "kummer/avx2"}, {128: "curve25519/mulx"}]


@pytest.mark.parametrize("change", ["nothing", "source", "unit"])
def test_an_earlier_run_fills_in_only_for_the_same_source_and_unit(change):
    full = small_run()
    quick = small_run(day=1, compilers=COMPILERS[:1], unit="ns" if change == "unit" else "cycles")
    if change != "unit":
        quick.host.unit = quick.builds[0].unit = full.host.unit
    if change == "source":
        quick.suite.implementations[0].source_hash = "new"
    contender = mulx(quick, full)
    days = [entry.run.manifest.started.day for entry in contender.builds.values()]
    assert days == ([2, 1] if change == "nothing" else [2])
    assert contender.best.run is quick


def test_a_new_failure_replaces_an_old_timing_but_an_interruption_does_not():
    old, failed, stopped = (small_run(day=day, compilers=COMPILERS[:1]) for day in range(3))
    fail(failed, failed.builds[0], "crash", "")
    fail(stopped, stopped.builds[0], "ok", "")
    stopped.manifest.complete = False
    assert mulx(old, failed).best.build.status == "crash"
    assert mulx(old, stopped).best.run is old
    assert mulx(old, failed, stopped).best.build.shared is None


def test_abridged_runs_give_the_same_choices():
    runs = [small_run(primitives=SOME), small_run(day=1, compilers=COMPILERS[2:3])]
    builds_of(runs[0], "kummer/avx2")[0].constant_time = "leak"
    machine = Machine(runs)
    assert list(choice_tables(Machine(machine.abridged()))) == list(choice_tables(machine))


def test_history_tells_changes_apart():
    runs = [small_run(day=day) for day in range(5)]
    for run in runs[2:]:
        run.suite.implementations[0].source_hash = "new"
    for run in runs[3:]:
        run.builds[0].compiler_version = run.builds[1].compiler_version = "gcc 2.0"
    runs[4].builds[0].best, runs[4].builds[1].best = False, True
    changes = [step.changes for step in steps_of(Machine(runs).history["curve25519"]["mulx"])]
    assert changes == [[], [], ["source changed"], ["compiler changed"], ["other flags won"]]


def test_papers_take_the_latest_broad_run():
    runs = [small_run(day=0, primitives=SOME), small_run(day=1, primitives=SOME), small_run(day=2)]
    assert choose_run(runs) is runs[1]
