"""The figures that pages show where runs are unlike: old, partial, imported or never timed."""

import json

import pytest

from dhbench.results.entries import entries_of
from dhbench.results.evidence import RULES, Leftover, Site, Witness
from dhbench.results.records import Round
from dhbench.results.stats import summarise
from dhbench.site.build import build_site
from dhbench.site.charts.bars import ranking_bars, spread_bars
from dhbench.site.machine import Machine
from dhbench.site.pages.papers import choose_runs
from dhbench.site.pages.throughput import throughput_leaders, throughput_tables
from dhbench.tarball import write_run
from sample_runs import COMPILERS
from site_pages import Parsed, only
from site_runs import add, add_kem, add_signer, builds_of, fail, small_run, untime

CROSS = "aarch64-linux-gnu-gcc -O2"
LIBRARY = {"origin": "bundled", "wrapper": True}


def judge(builds, verdict, rules=RULES, **fields):
    for build in builds:
        build.constant_time, build.constant_time_rules = verdict, rules
        if verdict != "pass":
            build.constant_time_sites = [Site(sink="a branch", place="mul.c:9")]
        for name, value in fields.items():
            setattr(build, name, value)


def cross_run(machine, day):
    run = small_run(machine, day, compilers=[CROSS])
    return untime(run, emulated=True, architecture="aarch64")


def main_runs():
    """A run of two flag sets, and a quick one of the slower alone, with a faster key pair."""
    full = small_run("main", 0, ("curve25519", "nistp224"))
    quick = small_run("main", 1, compilers=COMPILERS[1:2])
    quick.manifest.settings.quick = True
    quick.samples = {name: each for name, each in quick.samples.items() if "/mulx/" not in name}
    quick.builds = [build for build in quick.builds if build.implementation != "mulx"]
    (second,) = builds_of(full, "curve25519/mulx")[1:]
    for name, timing in second.timings.items():
        series = full.samples[timing.series]
        series.rounds = [
            Round(role=each.role, gates=each.gates, values=[v * 5 // 4 for v in each.values])
            for each in series.rounds
        ]
        second.timings[name] = summarise(timing.series, series)
    slower = second.timings["shared"].estimate
    quick.suite.implementations.pop(0)
    (mulx,) = add(quick, "curve25519/mulx", slower, COMPILERS[1:2], origin="bundled")
    series = quick.samples[mulx.timings["keypair"].series]
    series.repeats = 2
    mulx.timings["keypair"] = summarise(mulx.timings["keypair"].series, series)
    one = COMPILERS[1:2]
    witness = Witness(cases=("keypair a 01", "keypair b 02"), seen=("taken", "not taken"))
    left = [Leftover(operation="shared", bytes=48, where="the dead stack", place="lib.c:3")]
    leaky = add(quick, "curve25519/quicklib", 150_000, compilers=one, **LIBRARY)
    judge(leaky, "leak", constant_time_witness=witness, secrets_left_bytes=48, secrets_left=left)
    judge(add(quick, "curve25519/safelib", 200_000, compilers=one, **LIBRARY), "pass")
    add_kem(quick, "x25519mlkem768/ours", 200_000, compilers=one, origin="bundled")
    add_signer(quick, "ed25519/ours", 100_000, compilers=one, origin="bundled")
    judge(add_signer(quick, "ed25519/safelib", 300_000, compilers=one, **LIBRARY), "suspect")
    (mldsa,) = add_signer(
        quick, "mldsa65/ours", 500_000, (1952, 3309), compilers=one, origin="bundled"
    )
    mldsa.code_run_bytes, mldsa.stack_by_operation = 12_345, {"sign": 70_000, "open": 30_000}
    return full, quick


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    stopped = untime(small_run("main", 3))
    stopped.manifest.complete = False
    stopped.suite.implementations[0].source_hash = "edited"
    old = small_run("old", -1, compilers=COMPILERS[:1])
    judge(add(old, "curve25519/safelib", 200_000, COMPILERS[:1], **LIBRARY), "leak", rules=1)
    imported = small_run("theirs", 5, compilers=COMPILERS[:1], unit="ticks")
    imported.manifest.imported = True
    for build in builds_of(imported, "curve25519/ref"):
        fail(imported, build, "ok", "")
        build.known_answers = 0
    for run in (*main_runs(), cross_run("main", 2), stopped, old, imported, cross_run("arm", 9)):
        write_run(run, folder)
    return build_site([folder], folder / "site").parent


def table(site, pattern):
    return json.loads(only(site, f"{pattern}.json").read_text())


def text(site, pattern):
    return Parsed(only(site, pattern)).text


def test_the_fastest_library_is_named_and_then_the_fastest_with_a_pass(mixed):
    rows = table(mixed, "index.*standard-choices")[1:3]
    assert [(row["name_kind"], row["code"], row["constant_time"]) for row in rows] == [
        ("fastest library", "quicklib", "leak"),
        ("fastest library with a pass", "safelib", "pass"),
    ]
    assert [row["fastest_code"] for row in table(mixed, "index.*libraries-alone")] == ["safelib"]
    front = text(mixed, "index.html")
    assert "key encapsulation and signatures. What follows was measured on main" in front
    assert "Our own code is unaudited, and meant for study" in front


def test_a_tls_handshake_is_the_sum_of_its_parts(mixed):
    classical, quantum = table(mixed, "index.*with-our-code")
    assert (classical["bytes_sent"], quantum["bytes_sent"]) == (320, 2336 + 2 * 1952 + 3 * 3309)
    assert [quantum["server"], quantum["client"]] == pytest.approx(
        [80_000 + 200_000, 80_000 + 200_000 + 3 * 500_000], rel=0.01
    )
    assert quantum["server_microseconds"] == pytest.approx(280_000 / 3000, rel=0.01)
    (library,) = table(mixed, "index.*library-by-*")
    assert [library["server"], library["client"]] == pytest.approx([400_000, 1_180_000], rel=0.01)
    assert (library["signature"], library["constant_time"]) == ("safelib", "suspect")
    assert "A sum of parts" in text(mixed, "index.html")
    assert "--quick ecdsap256 --install" in text(mixed, "index.html")
    assert "mldsa65" in only(mixed, "machines/main/choices.*signature-plus*[!w].svg").read_text()


def test_history_gives_each_operations_change_within_one_flag_set(mixed):
    rows = table(mixed, "machines/main/curve25519/history.*")
    stopped, emulated, quick, full = (row for row in rows if row["implementation"] == "mulx")
    assert quick["shared_secret"] > 1.2 * full["shared_secret"]
    assert quick["shared_secret_change_percent"] == pytest.approx(0, abs=0.5)
    assert quick["key_pair_change_percent"] == pytest.approx(-50, abs=0.5)
    assert (quick["shared_secret_marks"], quick["key_pair_marks"]) == ("tie", None)
    assert "from 125," in text(mixed, "machines/main/curve25519/history.html")
    assert stopped["shared_secret_reason"] == "the run was stopped before its end"
    assert emulated["shared_secret_reason"] == "built for aarch64 and run under an emulator"
    assert "compiler changed" not in text(mixed, "machines/main/curve25519/history.html")


def test_a_run_that_timed_nothing_never_leads_or_replaces_a_figure(mixed):
    rows = table(mixed, "machines.*")
    assert [row["machine"] for row in rows] == ["main", "old", "theirs", "arm"]
    assert rows[0]["timed"] == sum(bool(e.figure) for e in Machine(main_runs()).standing())
    arm = rows[-1]
    assert (arm["architecture"], arm["unit"]) == ("aarch64", "not timed")
    assert arm["machine_marks"] == "emulated, nothing timed"
    assert "calibrated" not in text(mixed, "machines/arm/index.html")
    reasons = {row["reason"] for row in table(mixed, "machines/arm/index.*failures*")}
    assert reasons == {"built for aarch64 and run under an emulator"}
    columns = [key for key in table(mixed, "implementations.*shared*")[0] if " " in key]
    assert (columns[0].split()[0], columns[-1].split()[0]) == ("main", "arm")
    for page in ("index.html", "papers.html", "primitives/curve25519/index.html"):
        assert "arm emulated nothing timed" in text(mixed, page)


def test_a_leak_tells_one_story_and_earlier_rules_name_the_newer_verdict(mixed):
    story = "there is no witness; at 1 place; by earlier rules; today's rules give pass on main"
    for page in ("curve25519/index.html", "index.html", "choices.html"):
        assert story in text(mixed, f"machines/old/{page}")
    assert story in text(mixed, "libraries/safelib.html")
    assert "leak, no witness earlier rules" in text(mixed, "implementations.html")
    page = text(mixed, "machines/old/curve25519/builds/safelib*.html")
    assert "Leak: there is no witness. Today's rules give pass on main." in page
    assert "by edition 1 of the rules" in page


def test_an_earlier_leak_is_not_contradicted_while_some_flag_set_still_leaks(tmp_path):
    old, new = small_run("old", -1), small_run("main")
    judge(add(old, "curve25519/safelib", 200_000, COMPILERS[:1], **LIBRARY), "leak", rules=1)
    native, portable = add(new, "curve25519/safelib", 200_000, **LIBRARY)
    judge([native], "leak", best=False)
    judge([portable], "pass", best=True)
    for run in (old, new):
        write_run(run, tmp_path)
    page = text(build_site([tmp_path], tmp_path / "site").parent, "libraries/safelib.html")
    assert "by earlier rules" in page
    assert "today's rules give" not in page


def test_a_librarys_page_has_its_witness_and_what_it_leaves(mixed):
    assert 'href="libraries/quicklib.html"' in (mixed / "libraries.html").read_text()
    assert "quicklib 1 0 0 1 1 with a witness" in text(mixed, "libraries.html")
    page = text(mixed, "libraries/quicklib.html")
    for words in ("keypair b 02", "witness curve25519/quicklib --compiler", "leaves 48 bytes"):
        assert words in page
    rows = table(mixed, "libraries/safelib.*")
    assert [(row["primitive"], row["primitive_machine"]) for row in rows] == [
        ("curve25519", "main"),
        ("curve25519", "old"),
        ("ed25519", "main"),
    ]


def test_no_known_answers_are_not_called_right(mixed):
    page = text(mixed, "machines/theirs/curve25519/builds/ref*.html")
    assert "No known answers." in page
    assert "right answers" not in page


def test_code_and_stack_are_shown_or_said_to_be_unrecorded(mixed):
    (row,) = table(mixed, "machines/main/mldsa65/index.*code-and-stack*")
    assert (row["code_that_runs"], row["stack_signing"], row["stack_key_pair"]) == (
        12345,
        70000,
        None,
    )
    assert "not recorded in runs of earlier" in text(mixed, "machines/old/curve25519/index.html")


def mulx(*runs):
    return Machine(runs).contenders["curve25519"]["mulx"]


def test_a_verdict_of_earlier_rules_yields_on_the_same_machine():
    old, new = small_run(), small_run(day=1, compilers=COMPILERS[2:3])
    new.manifest.settings.quick = True
    judge(old.builds, "pass", rules=1)
    judge(new.builds, "suspect")
    assert (mulx(old, new).best.run, mulx(old, new).constant_time) == (new, None)
    judge(old.builds, "leak", rules=1)
    judge(new.builds, "pass")
    assert mulx(old, new).leaks == []


def test_a_stopped_runs_finding_counts_and_the_figure_stays():
    timed, stopped = small_run(compilers=COMPILERS[:1]), small_run(day=1, compilers=COMPILERS[:1])
    untime(stopped, constant_time="leak").manifest.complete = False
    contender = mulx(timed, stopped)
    assert contender.best.run is timed
    assert ([each.run is stopped for each in contender.leaks], contender.constant_time) == (
        [True],
        None,
    )


def test_an_import_under_our_machines_name_displaces_nothing():
    ours, theirs = small_run(), small_run(day=1, compilers=["cc"], unit="ticks")
    theirs.manifest.imported = True
    theirs.suite.implementations[0].source_hash = ""
    assert mulx(ours, theirs).best.run is ours
    assert Machine([ours, theirs]).latest is ours


def test_each_section_of_the_papers_takes_the_newest_run_that_has_its_figures():
    older = small_run(day=0, primitives=("nistp224", "nistp224xy"))
    newer = small_run(day=1, primitives=("curve25519", "kummer", "curve448", "ec2n155"))
    chosen = choose_runs([older, newer, cross_run("alpha", 2)])
    assert chosen["p224"].results.run is older
    assert chosen["p224"].section.finding
    assert chosen["kummer"].results.run is newer


def test_bars_are_to_scale_and_split_by_operation():
    run = small_run(primitives=())
    for name, cost in (("a", 100_000), ("b", 200_000), ("slow", 10**7)):
        add_signer(run, f"ed25519/{name}", cost, compilers=COMPILERS[:1])
    entries = entries_of(run)
    (_, (first, keypair)), (_, (second, _)), (_, (slow, _)) = ranking_bars(entries).rows
    sign, verify, whisker = first.spans
    assert [sign.length, verify.start, verify.length] == pytest.approx([3.57, 3.57, 8.93], abs=0.06)
    assert whisker.start < 12.5 < whisker.start + whisker.length
    assert keypair.spans[0].length == sign.length
    assert second.spans[1].length == pytest.approx(2 * verify.length, rel=0.01)
    assert (second.cut, slow.cut) == (False, True)
    timing = entries[0].build.timings["sign"]
    timing.q1, timing.q3 = timing.estimate / 2, timing.estimate * 2
    ((_, (lane,)),) = spread_bars(entries[:1], "sign").rows
    assert (lane.spans[0].start, lane.spans[0].length) == pytest.approx((23.81, 71.43), abs=0.01)


def test_a_batch_is_ranked_by_its_own_fastest_flag_set_but_never_by_a_worse_verdict():
    run = small_run(compilers=COMPILERS[:3])
    builds = add(run, "curve25519/wide", 50_000, COMPILERS[:3])
    builds.sort(key=lambda build: not build.best)
    judge(builds[:2], "pass")
    judge(builds[2:], "suspect")
    for build, time in zip(builds, (9000, 8000, 7000), strict=True):
        update = {"estimate": time, "low": time - 50, "high": time + 50}
        build.timings["batch"] = build.timings["shared"].model_copy(update=update)
    whole = Machine([run])
    (ranking,) = throughput_tables(whole, whole.standing())
    assert (ranking.rows[0][1].flags, ranking.rows[0][2].value) == (builds[1].compiler, 8000)
    (leaders,) = throughput_leaders(Machine(whole.abridged(), whole.kinds), run.host.unit)
    assert leaders.rows[0][1].value == 8000
