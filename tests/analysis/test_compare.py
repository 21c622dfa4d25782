import json
import os
from datetime import timedelta

import pytest

from dhbench.analysis.comparison import as_dicts, compare, verdict_of
from dhbench.errors import UsageError
from dhbench.results import stats
from dhbench.results.alike import Edit
from dhbench.results.records import Round, Run, Series
from dhbench.results.schemes import DH, KEM
from dhbench.site.machine import Machine
from dhbench.site.pages.history import steps_of
from dhbench.tarball import write_run
from driver import dhbench
from made_up import caveats


def run_of(shared=100_000, keypair=30_000, unit="cycles", source="a", machine="m", **build):
    times = {"shared": shared, "keypair": keypair, "batch": build.pop("batch", None)}
    samples = {
        name: Series(unit=unit, rounds=[Round(values=[value] * 4, gates="....")] * 5)
        for name, value in times.items()
        if value
    }
    build = {"status": "ok", "compiler": "gcc -O2", "constant_time": "pass", **build}
    build = {"validates": True, "secrets_left_bytes": 0, **build}
    if build["status"] == "ok":
        build["timings"] = {name: stats.summarise(name, series) for name, series in samples.items()}
    return Run(
        manifest={"dhbench": "0", "started": "2030-01-01T00:00:00Z"},
        host={"machine": machine, "unit": unit},
        suite={
            "primitives": [{"name": "p", "scheme": DH}],
            "implementations": [
                {"primitive": "p", "name": "i", "origin": "guest", "source_hash": source}
            ],
        },
        builds=[{"primitive": "p", "implementation": "i", "best": True, "unit": unit, **build}],
        samples=samples if build["status"] == "ok" else {},
    )


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        ({"shared": 101_000}, "same"),
        ({"shared": 103_000}, "slower"),
        ({"shared": 97_000}, "faster"),
        ({"shared": 90_000, "keypair": 33_000}, "slower"),
        ({"status": "wrong"}, "broken"),
        ({"status": "unsupported"}, "untimed"),
        ({"constant_time": "leak", "shared": 50_000}, "leaks"),
        ({"constant_time": "suspect"}, "suspect"),
        ({"validates": False, "shared": 50_000}, "unvalidated"),
        ({"validates": None}, "unvalidated"),
        ({"secrets_left_bytes": 8}, "unerased"),
        ({"constant_time": "not-checked", "shared": 50_000}, "unproven"),
        ({"constant_time": "not-claimed"}, "unproven"),
        ({"status": "unsupported", "constant_time": "not-checked"}, "untimed"),
        ({"status": "unsupported", "constant_time": "not-checked", "source": "b"}, "unproven"),
    ],
)
def test_verdicts(new, verdict):
    (change,) = compare(run_of(), run_of(**new), 0.02)
    assert change.verdict == verdict
    assert change.regression == (verdict not in ("same", "faster", "untimed"))


def test_to_lose_a_batch_is_slower_if_it_beat_the_single_calls():
    (change,) = compare(run_of(batch=25_000), run_of(), 0.02)
    assert (change.verdict, change.regression) == ("slower", True)
    assert "no batch any more, and single calls take 300.0% longer" in change.setbacks[0].why
    assert compare(run_of(batch=100_000), run_of(), 0.02)[0].verdict == "same"
    assert compare(run_of(), run_of(batch=25_000), 0.02)[0].verdict == "same"


def test_a_leak_is_new_wherever_there_was_none():
    verdicts = [
        compare(run_of(constant_time=was), run_of(constant_time="leak"), 0.02)[0].verdict
        for was in ("not-checked", "not-claimed", "leak")
    ]
    assert verdicts == ["leaks", "leaks", "same"]


def with_others(run, names, **build):
    for name in names:
        run.suite.implementations.append(run.suite.implementations[0].model_copy())
        run.suite.implementations[-1].name = name
        run.builds.append(run_of(**build).builds[0].model_copy(update={"implementation": name}))
    return run


@pytest.mark.parametrize(
    ("build", "regression"),
    [
        ({}, False),
        ({"status": "unsupported"}, False),
        ({"status": "crash"}, True),
        ({"constant_time": "leak"}, True),
    ],
)
def test_an_added_implementation_must_not_fail(build, regression):
    _, added = compare(run_of(), with_others(run_of(), "j", **build), 0.02)
    assert (added.verdict, added.regression) == ("added", regression)


@pytest.mark.parametrize(
    ("count", "noisy", "verdict"),
    [
        (1030, True, "slower"),
        (1010, True, "unclear"),
        (900, True, "unclear"),
        (1500, False, "same"),
    ],
)
def test_instructions_decide_only_where_timing_cannot(count, noisy, verdict):
    old, new = run_of(instructions={"shared": 1000}), run_of(instructions={"shared": count})
    if noisy:
        new.builds[0].timings["shared"].low, new.builds[0].timings["shared"].high = 70_000, 120_000
    (change,) = compare(old, new, 0.02)
    assert (change.verdict, change.by_instructions) == (verdict, verdict == "slower")
    assert as_dicts([change])[0]["shared_instructions_new"] == count


def test_a_kem_is_compared_by_each_of_its_operations():
    old, new = run_of(), run_of(shared=110_000)
    for run in (old, new):
        run.suite.primitives[0].scheme, build = KEM, run.builds[0]
        build.timings["enc"] = build.timings["keypair"]
        build.timings["dec"] = build.timings.pop("shared")
    row = as_dicts(compare(old, new, 0.02))[0]
    assert (row["verdict"], row["dec_ratio"], row["ratio"]) == ("slower", 1.1, None)


def test_a_folder_stands_for_its_newest_run_and_one_sided_rows_fold(tmp_path):
    later = with_others(run_of(shared=110_000), "jk", status="unsupported")
    later.manifest.started += timedelta(hours=1)
    for run in (later, run_of()):
        write_run(run, tmp_path / "after")
    done = dhbench("compare", write_run(run_of(), tmp_path / "before"), tmp_path / "after")
    *_, row, folded, cause = done.stdout.splitlines()
    assert (done.returncode, "1.100" in row) == (1, True)
    assert folded == "Only in the new run: 2 implementations (p/j, p/k)."
    assert cause == "FAILS p/i:slower - shared secret takes 10.0% longer"


def test_a_change_within_the_noise_is_unclear():
    assert verdict_of((1.2, 0.9, 1.5), 0.02) == "unclear"
    assert verdict_of((1.0, 0.7, 1.5), 0.02) == "unclear"


def test_it_says_what_else_differs():
    (change,) = compare(run_of(), run_of(source="b", machine="n", compiler="gcc -O3"), 0.02)
    assert change.differences == [
        "sources changed",
        "compiler: gcc -O2 -> gcc -O3",
        "machine: m -> n",
    ]


def test_different_units_are_refused():
    with pytest.raises(UsageError, match="in cycles and the new one in ns"):
        compare(run_of(), run_of(unit="ns"), 0.02)


def test_the_command(tmp_path):
    old, new = write_run(run_of(), tmp_path), write_run(run_of(shared=103_000), tmp_path)
    done = dhbench("compare", old, new, "--format=json")
    (row,) = json.loads(done.stdout)
    assert (done.returncode, row["ratio"], row["verdict"]) == (1, 1.03, "slower")
    assert 1 < row["ratio_low"] < 1.03 < row["ratio_high"]
    lenient = dhbench("compare", old, new, "--threshold=5", "--format=markdown")
    assert (lenient.returncode, "| p/i |" in lenient.stdout) == (0, True)


def with_flag_sets(**times):
    """A run with a build for each compiler, of which the first is the best."""
    runs = [run_of(shared=time, compiler=name, best=False) for name, time in times.items()]
    runs[0].builds = [run.builds[0] for run in runs]
    runs[0].builds[0].best = True
    return runs[0]


@pytest.mark.parametrize(
    ("new", "verdict", "compiler"),
    [
        ({"gcc": 107_000}, "same", "gcc"),
        ({"gcc": 107_000, "clang": 120_000}, "slower", "clang"),
        ({"icc": 50_000, "clang": 100_000}, "same", "clang"),
    ],
)
def test_compare_and_history_pair_builds_of_one_flag_set(new, verdict, compiler):
    runs = with_flag_sets(clang=100_000, gcc=107_000), with_flag_sets(**new)
    (change,) = compare(*runs, 0.02)
    assert (change.verdict, change.compiler) == (verdict, compiler)
    runs[1].manifest.started += timedelta(days=1)
    _, step = steps_of(Machine(runs).history["p"]["i"])
    assert [each.build.compiler for each in step.compared] == [compiler, compiler]


LEAK, UNCHECKED = {"constant_time": "leak"}, {"constant_time": "not-checked"}
FAILED = {"status": "compile-error", "constant_time": "not-checked"}
ABSENT = {"status": "unsupported", "constant_time": "not-checked"}


def resting_on(*texts):
    return {"constant_time_caveats": caveats(*texts)}


ONE = "declassifies: 1 byte at a.c:7"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (FAILED, {"status": "wrong"}, "broken"),
        (FAILED, FAILED, "broken"),
        (FAILED, {}, "fixed"),
        (LEAK, LEAK, "leaks"),
        (LEAK, {"constant_time": "suspect"}, "suspect"),
        (LEAK, {"constant_time": "not-claimed"}, "unproven"),
        (LEAK, {"shared": 150_000}, "fixed"),
        (UNCHECKED, UNCHECKED, "unproven"),
        (ABSENT, ABSENT, "unjudged"),
        ({"checksum_small": "a"}, {"checksum_small": "b"}, "differs"),
        ({"known_answers": 5}, {"known_answers": 4}, "untested"),
        ({}, resting_on("assertion: at a.c:1"), "same"),
        ({}, resting_on("public: a branch at f"), "exempted"),
        ({}, resting_on("trusted: in 5 cases"), "exempted"),
        (LEAK, resting_on(ONE), "exempted"),
        (resting_on(ONE), resting_on("declassifies: 1 byte at a.c:9"), "same"),
        (resting_on("declassifies: 1,024 bytes at b.c:1"), resting_on(ONE), "same"),
        (resting_on(ONE), resting_on("declassifies: 32 bytes at a.c:7"), "exempted"),
        (resting_on(ONE), resting_on(ONE, "declassifies: 1 byte at a.c:9"), "exempted"),
    ],
)
def test_against_a_revision_only_what_has_changed_fails(old, new, verdict):
    runs = run_of(**old), run_of(**new)
    (change,) = compare(*runs, 0.02, {("p", "i"): Edit("code")})
    assert (change.verdict, change.regression) == (verdict, verdict not in ("same", "fixed"))
    assert not compare(*runs, 0.02, {("p", "i"): Edit("nothing")})[0].regression


def test_a_repair_keeps_the_exemptions_that_its_sources_had():
    edits = {("p", "i"): Edit("code", same_exemptions=True)}
    assert not compare(run_of(**FAILED), run_of(**resting_on(ONE)), 0.02, edits)[0].regression


def test_only_what_is_named_is_accepted(tmp_path):
    old, new = (write_run(run, tmp_path) for run in (run_of(), run_of(110_000, validates=False)))

    def accepting(*names):
        return dhbench("compare", old, new, *(f"--accept={name}" for name in names))

    partly = accepting("p/i:unvalidated", "q:slower")
    assert (partly.returncode, "FAILS p/i:slower" in partly.stdout) == (1, True)
    assert "Nothing needed --accept q:slower" in partly.stdout
    assert accepting("p/*:unvalidated", "p:slower").returncode == 0
    assert "did you mean 'slower'" in accepting("p/i:slow").stderr


def sweep(folder, day, **machines):
    for machine, more in machines.items():
        run = run_of(machine=machine, **more)
        run.manifest.started += timedelta(days=day)
        write_run(run, folder)
    return folder


def test_sweeps_pair_each_machine_with_itself(tmp_path):
    old = sweep(tmp_path / "old", 0, ash={}, elm={"shared": 200_000}, gone={})
    new = sweep(tmp_path / "new", 1, ash={"shared": 110_000}, elm={"shared": 200_000}, oak={})
    done = dhbench("compare", old, new)
    assert done.returncode == 1
    assert done.stdout.startswith("New over old: 1 regression at a threshold of 2%, on ash\n")
    assert "old side: gone.\nMachines only on the new side: oak.\n" in done.stdout
    again = dhbench("compare", old, sweep(new, 2, ash={}), "--format=json")
    verdicts = {row["machine"]: row["verdict"] for row in json.loads(again.stdout)}
    assert (again.returncode, verdicts) == (0, {"ash": "same", "elm": "same"})
    unlike = dhbench("compare", old, sweep(new, 3, elm={"unit": "ns"}))
    assert (unlike.returncode, "FAILS elm - not compared" in unlike.stdout) == (1, True)


def test_two_machines_are_compared_only_as_single_tarballs(tmp_path):
    folders = sweep(tmp_path / "old", 0, ash={}), sweep(tmp_path / "new", 1, elm={})
    done = dhbench("compare", *folders)
    assert (done.returncode, "no machine could be paired" in done.stdout) == (1, True)
    done = dhbench("compare", *(next(each.iterdir()) for each in folders))
    assert (done.returncode, "machine: ash -> elm" in done.stdout) == (0, True)


def test_a_damaged_tarball_fails_a_sweep_whatever_its_date(tmp_path):
    folder = sweep(tmp_path, 0, ash={})
    (folder / "torn.tar.gz").write_bytes(next(folder.iterdir()).read_bytes()[:-9])
    os.utime(folder / "torn.tar.gz", (1, 1))
    done = dhbench("compare", folder, folder)
    assert (done.returncode, done.stdout, "torn.tar.gz: truncated" in done.stderr) == (2, "", True)


def test_only_runs_of_one_release_show_a_new_exemption():
    old, new = run_of(), run_of(source="b", **resting_on(ONE))
    assert compare(old, new, 0.02)[0].verdict == "exempted"
    old.manifest.dhbench = "earlier"
    assert compare(old, new, 0.02)[0].verdict == "same"


def test_changed_code_must_still_be_timed():
    new = run_of()
    new.builds[0].timings = {}
    assert compare(run_of(), new, 0.02, {("p", "i"): Edit("code")})[0].verdict == "unjudged"


def test_counts_decide_between_a_median_and_a_mean():
    old, new = run_of(instructions={"keypair": 100}), run_of(instructions={"keypair": 200})
    new.builds[0].timings["keypair"].statistic = "mean"
    old.builds[0].timings["keypair"].q3 *= 2
    (change,) = compare(old, new, 0.02)
    assert (change.verdict, change.by_instructions) == ("slower", True)
