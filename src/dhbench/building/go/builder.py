"""The builder for a directory with a go.mod, whose main package exports the scheme's C API."""

import os
import re
import shlex
import shutil
import uuid
from pathlib import Path

from dhbench.building.builder import Job, Objects, c_toolchain, inner_c_settings, needs_of_other
from dhbench.building.c.builder import read_api
from dhbench.building.c.header_search import note_headers
from dhbench.building.compiler import command_of, release
from dhbench.building.go.module import (
    Module,
    Package,
    assembly_headers,
    files_of,
    linked_modules,
    open_module,
    too_old,
    users_settings,
    workspace_above,
)
from dhbench.building.go.runtime import OWN_STACK
from dhbench.building.inputs.content import state
from dhbench.building.inputs.mirror import Mirror
from dhbench.building.inputs.reading import prerequisites
from dhbench.building.needs import downloads
from dhbench.building.needs.support import Needs
from dhbench.building.stage import Staged
from dhbench.building.toolchain import Toolchain
from dhbench.host import cache
from dhbench.results.faults import Failure
from dhbench.results.records import Linked


class GoBuilder:
    def needs(self, staged: Staged, toolchain: Toolchain) -> Needs:
        needs = needs_of_other(staged, toolchain)
        if needs.unmet:
            return needs
        try:
            needs.library_identities += _identities(staged, toolchain)
        except downloads.NotFetchedError:
            return downloads.not_fetched(staged, "Go modules")
        except Failure as failure:
            return Needs(failure.fault.reason, failure.fault.cause)
        needs.notes.append(OWN_STACK)
        return needs

    def fetch(self, staged: Staged, toolchain: Toolchain) -> None:
        with staged.copied() as mirror:
            downloads.note_outcome(staged, open_module(staged, toolchain, mirror).download())

    def compile(self, job: Job) -> Objects:
        sizes = read_api(job)
        archive = job.work / "dhbench-module.a"
        with cache.scratch() as root:
            mirror = Mirror(root, job.staged.directory)
            shutil.copytree(job.work, mirror.work, symlinks=True)
            module = open_module(job.staged, job.toolchain, mirror)
            packages = module.packages()
            _build(job, module, packages, archive)
            _note_inputs(job, module, packages)
            linked = linked_modules(packages)
        linked.append(_standard_library(job.toolchain, direct=not linked))
        linker = list(c_toolchain(job.toolchain).program)
        return Objects([], sizes, linker, [archive], ["-lpthread"], linked)


def _identities(staged: Staged, toolchain: Toolchain) -> list[str]:
    wanted = re.search(rb"^go\s+([\d.]+)", staged.files["go.mod"], re.MULTILINE)
    if wanted and release(wanted[1].decode()) > release(toolchain.version):
        raise too_old(wanted[1].decode())
    found = [c_toolchain(toolchain).identity, _standard_library(toolchain, direct=True).sha256]
    # Without these it can import only its own packages, and asking go takes a tenth of a second.
    if re.search(rb"require|replace", staged.files["go.mod"]) or workspace_above(staged):
        with staged.copied() as mirror:
            packages = open_module(staged, toolchain, mirror).packages()
            found.append(cache.digest(linked_modules(packages), packages[-1].get("DefaultGODEBUG")))
    return found


def _build(job: Job, module: Module, packages: list[Package], archive: Path) -> None:
    # Go's own cache does not look at headers outside a package, but it does at flags. So a new
    # flag each time has all the C compiled afresh, and -MD then lists what it read.
    fresh = ["-MD", f"-DDHBENCH_BUILD={uuid.uuid4().hex}"]
    environment = module.variables() | inner_c_settings(
        job.toolchain,
        CGO_CPPFLAGS=shlex.join(fresh),
        CGO_CFLAGS=shlex.join(["-O2", "-gdwarf-4", *_c_flags(job, module)]),
        CGO_LDFLAGS="-Wl,--unresolved-symbols=ignore-all",
    )
    command = [*command_of(job.toolchain.program), "-buildmode=c-archive", "-trimpath", "-work"]
    # The same goes for the headers of assembly.
    for package in packages:
        if headers := assembly_headers(package):
            digest = cache.digest(list(map(state, headers)))[:16]
            command.append(f"-asmflags={package['ImportPath']}=-D=DHBENCH_{digest}")
    command += ["-ldflags=-compressdwarf=false", *job.toolchain.flags, "-o", str(archive), "."]
    try:
        job.step(command, module.mirror.work, environment=environment, library=True)
    finally:
        job.log = re.sub(r"(?m)^WORK=.*\n", "", job.log)


def _c_flags(job: Job, module: Module) -> list[str]:
    """Each package is compiled in a folder of its own, so the paths are made absolute."""
    work = module.mirror.work
    return [f"-I{work / flag[2:]}" if flag.startswith("-I") else flag for flag in job.needs.flags]


def _note_inputs(job: Job, module: Module, packages: list[Package]) -> None:
    mirror = module.mirror
    listings = module.temporary.glob("go-build*/*/*.d")
    names = {name for each in listings for name in prerequisites(os.fsdecode(each.read_bytes()))}
    read = {Path(name) for name in names if name.startswith("/")}
    flags = _c_flags(job, module)
    for package in packages:
        folder = Path(package["Dir"])
        job.inputs.add(mirror, (folder / name for name in files_of(package)))
        job.inputs.add(mirror, assembly_headers(package))
        read |= {folder / name for name in files_of(package, "Cgo")}
        if files_of(package, "Cgo"):
            # A relative path starts at the package that was being compiled.
            read |= {folder / name for name in names}
            flags += [f"-I{folder}", *package.get("CgoCPPFLAGS", ()), *package.get("CgoCFLAGS", ())]
    note_headers(job, mirror, filter(Path.is_file, read), flags)


def _standard_library(toolchain: Toolchain, *, direct: bool) -> Linked:
    """Go's standard library, identified by the compiler that it ships with."""
    return Linked(
        name="Go",
        version=".".join(map(str, release(toolchain.version))),
        sha256=state(Path(users_settings(toolchain)["GOTOOLDIR"], "compile")),
        direct=direct,
    )
