"""From tarballs to a site."""

import hashlib
import sys
from functools import partial
from importlib import resources
from pathlib import Path

from pydantic import BaseModel

import dhbench
from dhbench import paths
from dhbench.formats.text import one_line
from dhbench.records import Run
from dhbench.site.catalogue import Catalogue, catalogue
from dhbench.site.folder import Folder, Part, updating
from dhbench.site.machine import Machine
from dhbench.site.page import Write
from dhbench.site.pages import (
    builds,
    fields,
    front,
    history,
    implementations,
    method,
    papers,
    primitives,
)
from dhbench.site.pages import machine as machine_page
from dhbench.site.workers import each_result
from dhbench.tarball import find_tarballs, read_run
from dhbench.tarball.reader import opened


class _Memo(BaseModel):
    """What the pages about all machines need from each one."""

    runs: list[Run]
    front_section: str
    papers_run: str
    papers_coverage: int


def build_site(results: list[Path], out: Path) -> Path:
    """Takes tarballs, or folders of them, and returns the path of the front page."""
    tarballs = find_tarballs(results)
    code = _code_fingerprint()
    with updating(out) as folder:
        known = folder.recall("catalogue", code)
        found = catalogue(tarballs, known.memo if known else "")
        folder.start("catalogue", code).memo = found.memo
        for path, cause in found.damaged.items():
            print(one_line(f"warning: passed over {path}: {cause}"), file=sys.stderr)
        memos = _update_machines(folder, found, code)
        _write_common_pages(partial(folder.write, folder.start("common")), memos, found)
    return out / "index.html"


def _update_machines(folder: Folder, found: Catalogue, code: str) -> dict[str, _Memo]:
    parts: dict[str, Part] = {}
    stale = []
    for name, tarballs in sorted(found.tarballs.items()):
        fingerprint = hashlib.sha256(" ".join([code, *sorted(tarballs)]).encode()).hexdigest()
        kept = folder.recall(f"machine {name}", fingerprint)
        parts[name] = kept or folder.start(f"machine {name}", fingerprint)
        if not kept:
            stale.append(name)
    jobs = [found.tarballs[name] for name in stale]
    made = each_result(_make_machine, jobs, "Writing pages", per_worker=2)
    for name, (files, memo) in zip(stale, made, strict=True):
        parts[name].memo = memo
        for path, text in files.items():
            folder.write(parts[name], path, text)
    return {name: _Memo.model_validate_json(part.memo) for name, part in parts.items()}


def _make_machine(tarballs: dict[str, Path]) -> tuple[dict[str, str], str]:
    files: dict[str, str] = {}
    return files, _write_machine(files.__setitem__, tarballs).model_dump_json()


def _write_machine(write: Write, tarballs: dict[str, Path]) -> _Memo:
    runs = {digest: read_run(tarballs[digest], samples=False) for digest in sorted(tarballs)}
    machine = Machine(runs.values())
    current = machine.current()
    # Samples are most of a run, so only one run's are in memory at a time.
    for digest, run in runs.items():
        if entries := [entry for entry in current if entry.run is run]:
            with opened(tarballs[digest]) as contents:
                builds.write_pages(write, machine, entries, dict(contents.series()))
    for primitive in machine.primitives:
        implementations.write_page(write, machine, primitive)
    history.write_pages(write, machine)
    fields.write_page(write, machine)
    chosen = papers.choose_run(machine.runs)
    papers.write_machine_page(write, machine, chosen)
    return _Memo(
        runs=machine.abridged(),
        front_section=machine_page.write_page(write, machine),
        papers_run=next(digest for digest, run in runs.items() if run is chosen),
        papers_coverage=papers.coverage(chosen),
    )


def _write_common_pages(write: Write, memos: dict[str, _Memo], found: Catalogue) -> None:
    machines = [Machine(memo.runs) for memo in memos.values()]
    machines.sort(key=lambda machine: machine.runs[-1].manifest.started, reverse=True)
    for file in (resources.files("dhbench.site") / "static").iterdir():
        write(f"static/{file.name}", file.read_text(encoding="utf-8"))
    primitives.write_pages(write, machines)
    featured = max((m.name for m in machines), key=lambda n: memos[n].papers_coverage, default=None)
    run = None
    if featured is not None:
        run = read_run(found.tarballs[featured][memos[featured].papers_run], samples=False)
    papers.write_common_page(write, machines, run)
    method.write_page(write)
    sections = {name: memo.front_section for name, memo in memos.items()}
    front.write_pages(write, machines, sections, found.damaged)


def _code_fingerprint() -> str:
    """Pages made by other code or templates are made again."""
    package = Path(dhbench.__file__).parent
    digest = hashlib.sha256(paths.program().encode())
    for file in sorted([*package.rglob("*.py"), *package.rglob("*.html")]):
        digest.update(file.read_bytes())
    return digest.hexdigest()
