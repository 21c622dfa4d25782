"""The manual's figures follow from results/, and its links lead somewhere."""

import re

import pytest

import speed_table
from dhbench.results.records import Primitive, Profile
from dhbench.results.schemes import DH, SIGN
from dhbench.tarball import find_tarballs, write_run
from site_runs import add, add_kem, builds_of, small_run
from speed_contests import contest, label_of, read_tarballs
from speed_table import PAGES, ROOT, rewritten

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.fixture(scope="module")
def tarballs():
    """Those that the manual lists. A reader's own runs go to the same folder."""
    listed = (ROOT / "docs/speed.md").read_text()
    return read_tarballs(p for p in find_tarballs([ROOT / "results"]) if label_of(p) in listed)


@pytest.mark.parametrize("name", PAGES)
def test_figures_follow_from_the_tarballs(tarballs, name):
    page = (ROOT / name).read_text()
    emptied = re.sub(r"(<!-- figures: \w+ -->\n).*?(?=<!-- end -->)", r"\1", page, flags=re.S)
    assert emptied != page
    assert rewritten(emptied, tarballs) == page, speed_table.__doc__


@pytest.mark.parametrize("name", PAGES)
def test_no_cycle_count_or_ratio_stands_outside_the_generated_tables(name):
    prose = re.sub(r"<!-- figures.*?<!-- end -->", "", (ROOT / name).read_text(), flags=re.S)
    assert re.findall(r"\d,\d{3}\b|\b0\.\d{2,3}\b", prose) == []


def with_timing(run, build, operation, like, divisor):
    name = f"{like.series}/{operation}"
    run.samples[name] = run.samples[like.series]
    ends = {end: getattr(like, end) / divisor for end in ("estimate", "low", "high")}
    build.timings[operation] = like.model_copy(update={"series": name, **ends})


@pytest.fixture
def invented(tmp_path):
    old, new = small_run(), small_run(day=1)
    add(old, "curve25519/gone", 60_000)
    for run in (old, new):
        run.host.microarchitecture = "zen5"
    add(new, "curve25519/s2n-bignum", 175_810)[0].library = "s2n 1"
    for build in add(new, "curve25519/leaky", 1000, origin="bundled"):
        build.constant_time = "leak"
    tabled = add(new, "curve25519/tabled", 900_000, origin="bundled", wrapper=True)[0]
    tabled.timings["keypair"] = builds_of(new, "curve25519/mulx")[0].timings["keypair"]
    for build in add(new, "nistp256/ifma512", 90_000, origin="bundled"):
        build.profile = {"shared": Profile(mix={"multiplies": 60_000})}
    add_kem(new, "mlkem768/avx2", 10_000, origin="bundled")
    add_kem(new, "mlkem768/theirs", 20_000)
    new.suite.primitives.append(Primitive(name="nistp256", scheme=DH))
    new.suite.primitives += [
        Primitive(name="gls254xs", scheme=DH),
        Primitive(name="gls254prot", scheme=DH),
    ]
    add(new, "gls254xs/clmul", 30_000, origin="bundled")
    add(new, "gls254prot/opt", 20_000)
    for name, share in (
        ("curve25519/mulx", 4),
        ("curve25519/s2n-bignum", 2),
        ("nistp256/ifma512", 3),
    ):
        for build in builds_of(new, name):
            with_timing(new, build, "batch", build.timings["shared"], share)
    add(new, "nistp256/library", 120_000)
    new.suite.primitives.append(Primitive(name="ed25519", scheme=SIGN))
    for name, origin, share in (
        ("ours", "bundled", 1),
        ("signer", "guest", 0.5),
        ("opener", "guest", 2),
    ):
        for build in add(new, f"ed25519/{name}", 40_000, origin=origin):
            timing = build.timings["shared"]
            with_timing(new, build, "sign", timing, 1 / share)
            with_timing(new, build, "open", timing, share)
            del new.samples[build.timings.pop("shared").series]
    return read_tarballs(write_run(run, tmp_path) for run in (old, new))


def test_a_contest_is_of_the_newest_run_and_leaves_out_our_leaks(invented):
    found = contest(invented, "curve25519", "shared")
    entries = found.ours, found.peer, found.for_key_pairs.peer
    assert [each.build.implementation for each in entries] == ["mulx", "s2n-bignum", "tabled"]


def test_a_peer_has_its_fastest_flag_set_even_if_that_leaks(tmp_path):
    run = small_run()
    slow, fast = add(run, "curve25519/theirs", 60_000)[:2]
    with_timing(run, fast, "shared", slow.timings["shared"], 2)
    fast.constant_time, fast.best, slow.best = "leak", False, True
    (tarball,) = read_tarballs([write_run(run, tmp_path)])
    assert tarball.timed["curve25519/theirs"].build.compiler == slow.compiler
    assert contest([tarball], "curve25519", "shared").peer.build.compiler == fast.compiler


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("headlines", "| On Zen 5 |"),
        ("headlines", "| 0.57 of `s2n-bignum` | 1.00 of `tabled` |"),
        ("headlines", "| 1.50 of `gls254prot/opt` |"),
        ("headlines", "| ML-KEM-768, `avx2` | handshake | 18,0"),
        ("published", "| 87,905 | `curve25519/s2n-bignum` | Zen 5 | 176,"),
        ("floors", "| `nistp256/ifma512` | 60,000 | 30,000 | 3.0"),
        ("headlines", "| 0.28 of `s2n-bignum` |  |"),
        ("headlines", "| 0.25 of `library`, by single calls |"),
        ("headlines", "| 2.00 of `signer` |"),
        ("headlines", "| 2.00 of `opener` |  |"),
        ("peers", "| Ed25519, `ours` | verification | 40,"),
        ("versions", "`s2n-bignum` is s2n 1"),
    ],
)
def test_the_tables_name_peer_and_core(invented, block, words):
    assert words in rewritten(f"<!-- figures: {block} -->\n<!-- end -->", invented)


@pytest.mark.parametrize(
    "page", [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "arith/README.md"], ids=lambda page: page.name
)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{name}#{anchor}"
