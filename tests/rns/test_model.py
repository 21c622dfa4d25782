import json
import subprocess
import sys
from itertools import pairwise

import pytest

from dhbench import paths
from dhbench.rns import model, program, published
from dhbench.rns.schedule import schedule


def run(*arguments):
    command = [sys.executable, "-m", "dhbench", "model", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_ladder_step_has_the_slides_groups():
    groups = program.ROUTINES["ladder_step"]
    sizes = [sum(isinstance(each, program.Reduce) for each in group) for group in groups]
    assert sizes == [3, 2, 4, 2, 2]


@pytest.mark.parametrize("bits", published.SIZES)
@pytest.mark.parametrize("depth", [2, 6, 11])
def test_one_squaring_matches_a_count_on_paper(bits, depth):
    bases = model.published_bases(bits)
    n = bases.channels
    plan = schedule(program.ROUTINES["square"], bases, depth)
    assert plan.busy * n == 2 * n**2 + 4 * n
    # A chain of four bursts, of lengths 1, 1, n and n; two more multiplications fit in its gaps.
    assert plan.cycles == 2 * n + 2 + 4 * (depth - 1)


@pytest.mark.parametrize("depth", [1, 3, 6, 20])
@pytest.mark.parametrize("routine", program.ROUTINES)
def test_no_schedule_overlaps_bursts_or_reads_early(routine, depth):
    plan = schedule(program.ROUTINES[routine], model.published_bases(160), depth)
    last = {burst: start + len(burst.reads) - 1 for burst, start in plan.starts.items()}
    for earlier, later in pairwise(sorted(plan.starts, key=plan.starts.get)):
        assert last[earlier] < plan.starts[later]
    for burst, start in plan.starts.items():
        for cycle, reads in enumerate(burst.reads, start):
            assert all(cycle >= last[read] + depth for read in reads)
    assert (plan.cycles == plan.busy) == (depth == 1)


def test_every_routine_belongs_to_one_phase():
    assert sorted(sum(model.PHASES.values(), ())) == sorted(program.ROUTINES)


@pytest.mark.parametrize("row", published.ROWS, ids=lambda row: f"{row.family} {row.bits}")
def test_one_calibration_predicts_each_row_within_a_tenth(row):
    figures = model.simulate(model.published_bases(row.bits), overhead=model.calibrated_overhead())
    assert figures.milliseconds(row.megahertz) == pytest.approx(row.milliseconds, rel=0.1)


@pytest.mark.parametrize("bits", published.SIZES)
def test_the_manual_quotes_the_model(bits):
    manual = (paths.DATA / "docs/primitives/rns.md").read_text()
    bases, overhead = model.published_bases(bits), model.calibrated_overhead()
    bare, calibrated = (model.simulate(bases, overhead=each).cycles for each in (0, overhead))
    assert f"| {bits} | {bases.channels} × {bases.width} | {bare:,} | {calibrated:,} |" in manual


def test_json_adds_up_and_follows_the_options():
    usual = json.loads(run("brainpoolp256r1", "--format", "json").stdout)
    assert (usual["channels"], usual["width"], usual["depth"]) == (8, 33, 6)
    parts = usual["busy_cycles"] + usual["idle_cycles"] + usual["overhead_cycles"]
    assert usual["cycles"] == sum(usual["phases"].values()) == parts
    assert f"{usual['cycles']:,} cycles" in run("brainpoolp256r1").stdout

    options = "-n 5 -r 60 --depth 1 --clock 100 --overhead 0 --format json"
    other = json.loads(run("brainpoolp256r1", *options.split()).stdout)
    assert other["cycles"] == other["word_multiplications"] / 5
    assert other["milliseconds"] == pytest.approx(other["cycles"] / 100_000)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("curve25519", "no RNS model for 'curve25519'"),
        ("brainpoolp256r1 -n 7", "first base is too small"),
        ("brainpoolp256r1 -n 40 -r 8", "r = 8 is too small"),
        ("brainpoolp256r1 --clock nan", "--clock takes megahertz"),
        ("brainpoolp256r1 --first-base 0,1", "give both"),
        ("brainpoolp256r1 --first-base 0,x", "whole numbers"),
        ("brainpoolp256r1 --first-base 0,1 --second-base 3,4", "not coprime"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    result = run(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
