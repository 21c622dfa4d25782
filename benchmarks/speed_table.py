"""Write every speed figure of the README and the manual again, from the tarballs in results/.

    PYTHONPATH=src .venv/*/bin/python benchmarks/speed_table.py

It replaces what stands between `<!-- figures: NAME -->` and `<!-- end -->` in each page.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from dhbench.formats.libraries import revision_text
from dhbench.formats.text import figure, one_line
from dhbench.formats.verdicts import legend_sentence, verdict_text
from dhbench.results import stats
from dhbench.results.current import is_full
from dhbench.tarball import find_tarballs
from speed_contests import Contest, Tarball, contest, name_of, read_tarballs, time_of
from speed_floors import floors

ROOT = Path(__file__).parents[1]
PAGES = ("README.md", "docs/speed.md")
# Each primitive's title, and the figures that get a row. The first row also gives the key pair.
HEADLINES = {
    "curve25519": ("X25519", "shared", "batch"),
    "curve448": ("X448", "shared"),
    "nistp256": ("P-256", "shared", "batch"),
    "nistp384": ("P-384", "shared"),
    "gls254xs": ("GLS254", "shared"),
    "mlkem768": ("ML-KEM-768", "handshake"),
    "x25519mlkem768": ("X25519MLKEM768", "handshake"),
    "ed25519": ("Ed25519", "sign", "open"),
    "ecdsap256": ("ECDSA P-256", "sign", "open"),
    "mldsa65": ("ML-DSA-65", "sign", "open"),
}
# The table of compilers has these too.
BY_COMPILER = {"nistp521": ("P-521", "shared"), "secp256k1": ("secp256k1", "shared")}
# Code, core, cycles, the number of the source in docs/speed.md, and that code's name in a run.
PUBLISHED = [
    ("s2n-bignum X25519", "Zen 4", 87_905, 1, "curve25519/s2n-bignum"),
    ("lib25519 X25519, IFMA", "Zen 4", 53_572, 1, "curve25519/lib25519-ifma"),
    ("crrl GLS254", "Coffee Lake", 31_615, 2, "gls254xs/crrl"),
    ("mlkem-native ML-KEM-768", "AWS c7i", 15_944 + 17_761 + 24_158, 3, "mlkem768/mlkem-native"),
]
_HEADINGS = ("Operation", "Cycles", "Against the fastest peer", "Key pair")
_PACKAGING = re.compile(r" \(.*?\)|^Debian |(?<=go )version go| version(?! go)| linux/\w+")
_USUAL_FLAGS = re.compile(r" -march=native| -C\S+")
_BLOCK = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- end -->)", re.S)


def _against(contest: Contest, *, interval: bool) -> str:
    """The ratio and the peer, which is named with its primitive where that is not ours."""
    ours, theirs = contest.timings()
    value, low, high = stats.ratio(ours, theirs)
    peer = contest.peer
    same = peer.build.primitive == contest.ours.build.primitive
    name = peer.build.implementation if same else name_of(peer)
    bounds = f" ({low:.3f}–{high:.3f})" if interval and low and high else ""
    marks = ["noisy"] * (ours.noisy or theirs.noisy)
    if contest.figure in peer.scheme.batches and theirs is not peer.timing(contest.figure):
        marks.append("by single calls")
    return ", ".join([f"{value:.{3 if interval else 2}f}{bounds} of `{name}`", *marks])


def _headline_rows(
    tarballs: Sequence[Tarball], shown: Mapping[str, Sequence[str]] = HEADLINES
) -> Iterator[tuple[str, Contest, Contest | None]]:
    """Each row's title and contest, and for a primitive's first row the contest of key pairs."""
    for primitive, (title, *figures) in shown.items():
        for name in figures:
            if found := contest(tarballs, primitive, name):
                keypair = found.for_key_pairs if name == figures[0] else None
                yield f"{title}, `{found.ours.build.implementation}`", found, keypair


def _cells(title: str, found: Contest, keypair: Contest | None, *, interval: bool) -> list[str]:
    ours = found.timings()[0]
    operation = found.ours.scheme.figures[found.figure].title
    return [
        title,
        operation + ", mean" * (ours.statistic == "mean"),
        figure(ours.estimate),
        _against(found, interval=interval),
        _against(keypair, interval=False) if keypair else "",
    ]


def _row(*cells: object) -> str:
    texts = (one_line(str(cell)).replace("|", r"\|") for cell in cells)
    return f"| {' | '.join(texts)} |"


def _by_core(tarballs: Sequence[Tarball]) -> dict[str, list[Tarball]]:
    """The core of the newest full run comes first, as it does on the site."""
    apart = _of_compilers(tarballs)
    usual = [each for each in tarballs if is_full(each.run) or each is not apart]
    ordered = sorted(usual, key=lambda each: not is_full(each.run))
    return {each.core: [own for own in usual if own.core == each.core] for each in ordered}


def _of_compilers(tarballs: Sequence[Tarball]) -> Tarball:
    """The run with the most C compilers, which has a table of its own."""
    return max(tarballs, key=lambda each: len(each.c_compilers))


def runs(tarballs: Sequence[Tarball]) -> Iterator[str]:
    yield "| Run | Core | Date | Commit | Primitives | Flag sets | Compilers |"
    yield "|---|---|---|---|---|--:|---|"
    for each in tarballs:
        manifest, builds = each.run.manifest, each.run.builds
        versions = sorted({build.compiler_version for build in builds if build.status == "ok"})
        yield _row(
            each.label,
            each.core,
            f"{manifest.started:%Y-%m-%d}",
            revision_text(manifest.revision) or "Not recorded",
            "Some" if manifest.settings.selectors else "All",
            len(manifest.settings.compilers),
            ", ".join(dict.fromkeys(_PACKAGING.sub("", each) for each in versions if each)),
        )


def peers(tarballs: Sequence[Tarball]) -> Iterator[str]:
    shown = []
    for core, own in _by_core(tarballs).items():
        yield ""
        yield _row(f"On {core}", *_HEADINGS, "Our verdict", "Run")
        yield "|---|---|--:|---|---|---|---|"
        for title, found, keypair in _headline_rows(own):
            shown.append(found.ours)
            cells = _cells(title, found, keypair, interval=True)
            yield _row(*cells, verdict_text(found.ours), found.tarball.label)
    yield f"\n{legend_sentence(shown, brief=True)}"


def compilers(tarballs: Sequence[Tarball]) -> Iterator[str]:
    tarball = _of_compilers(tarballs).with_every_build()
    yield _row(f"On {tarball.core}, run {tarball.label}", *_HEADINGS[:3], "Ours by", "Theirs by")
    yield "|---|---|--:|---|---|---|"
    for title, found, _ in _headline_rows([tarball], HEADLINES | BY_COMPILER):
        lines = (_USUAL_FLAGS.sub("", each.build.compiler) for each in (found.ours, found.peer))
        yield _row(*_cells(title, found, None, interval=True)[:-1], *lines)


def versions(tarballs: Sequence[Tarball]) -> Iterator[str]:
    """What each peer in the tables linked."""
    linked: dict[str, dict[str, None]] = {}
    for own in _by_core(tarballs).values():
        for _, *contests in _headline_rows(own):
            for build in (each.peer.build for each in contests if each and each.peer.build.library):
                linked.setdefault(build.implementation, {})[one_line(build.library or "")] = None
    said = (f"`{name}` is {' or '.join(own)}" for name, own in sorted(linked.items()))
    yield "; ".join(said) + "."


def published(tarballs: Sequence[Tarball]) -> Iterator[str]:
    yield "| Published code | Core | Cycles | Timed here | Core | Cycles | Here / there | Run |"
    yield "|---|---|--:|---|---|--:|--:|---|"
    for code, core, cycles, source, name in PUBLISHED:
        ours = ["no run has it", "", "", "", ""]
        if having := [each for each in tarballs if name in each.timed]:
            tarball = max(having, key=lambda each: each.core.lower() == core.lower())
            entry = min(tarball.builds_like(tarball.timed[name]), key=time_of)
            same_core = tarball.core.lower() == core.lower()
            time = figure(time_of(entry)) + ", noisy" * entry.noisy
            ratio = f"{time_of(entry) / cycles:.3f}" if same_core else "other core"
            ours = [f"`{name}`", tarball.core, time, ratio, tarball.label]
        yield _row(f"{code} [{source}]", core, figure(cycles), *ours)


def headlines(tarballs: Sequence[Tarball]) -> Iterator[str]:
    """From the newest run of everything, which also leads the site."""
    lead = next(each for each in tarballs if is_full(each.run))
    yield _row(f"On {lead.core}", *_HEADINGS)
    yield "|---|---|--:|---|---|"
    yield from (_row(*_cells(*row, interval=False)) for row in _headline_rows([lead]))


_MAKERS: dict[str, Callable[[Sequence[Tarball]], Iterator[str]]] = {
    maker.__name__: maker
    for maker in (runs, peers, compilers, versions, published, floors, headlines)
}


def rewritten(page: str, tarballs: Sequence[Tarball]) -> str:
    def block(match: re.Match[str]) -> str:
        lines = "\n".join(_MAKERS[match[2]](tarballs)).strip()
        return f"{match[1]}\n{lines}\n\n{match[3]}"

    return _BLOCK.sub(block, page)


def main() -> None:
    tarballs = read_tarballs(find_tarballs([ROOT / "results"]))
    for path in (ROOT / name for name in PAGES):
        path.write_text(rewritten(path.read_text("utf-8"), tarballs), "utf-8")


if __name__ == "__main__":
    main()
