"""The builder for a directory with a Cargo.toml, whose library exports the scheme's C API."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from dhbench import paths
from dhbench.building.builder import (
    Job,
    Objects,
    c_toolchain,
    compile_error,
    inner_c_settings,
    inner_c_toolchain,
    needs_of_other,
)
from dhbench.building.c.builder import compile_c_part, read_api
from dhbench.building.compiler import release, settings_of
from dhbench.building.inputs.mirror import Mirror
from dhbench.building.inputs.reading import prerequisites
from dhbench.building.needs import downloads
from dhbench.building.needs.support import Needs
from dhbench.building.rust import cargo, manifest, owner_settings
from dhbench.building.rust.crate import (
    Crate,
    feature_options,
    library_of,
    open_crate,
    too_old,
)
from dhbench.building.stage import Staged
from dhbench.building.toolchain import Toolchain, first_error
from dhbench.host import cache
from dhbench.results.faults import Failure
from dhbench.results.records import Linked

# Line tables, for the places of leaks and crashes. Asking cargo's profile for them would make
# crates compile their C with frame pointers.
_LINES = "-Cdebuginfo=1"
_C_LINES = "-g1 -gdwarf-4"
_ARCHIVE = "dhbench-crate.a"
_LIBRARIES = "dhbench-libraries"
# The lines of a function that is dropped stay behind, from address 0 on, so code must lie higher.
_LINKING = ("-Wl,--gc-sections", "-Wl,--section-start=.init=0x1000000")


class RustBuilder:
    def needs(self, staged: Staged, toolchain: Toolchain) -> Needs:
        needs = needs_of_other(staged, toolchain)
        if needs.unmet:
            return needs
        wanted = manifest.oldest_rust(staged.files["Cargo.toml"])
        try:
            if release(wanted) > release(toolchain.version):
                raise too_old(f"Rust {wanted} or later")
            with staged.copied() as mirror:
                identity = open_crate(staged, toolchain, mirror).identity()
        except downloads.NotFetchedError:
            return downloads.not_fetched(staged, "crates")
        except Failure as failure:
            return Needs(failure.fault.reason, failure.fault.cause)
        needs.notes += owner_settings.overridden_pin(staged)
        needs.library_identities += [identity, c_toolchain(toolchain).identity]
        return needs

    def fetch(self, staged: Staged, toolchain: Toolchain) -> None:
        with staged.copied() as mirror:
            with contextlib.suppress(downloads.NotFetchedError, Failure):
                open_crate(staged, toolchain, mirror)
            # The user's own proxies, certificates and tokens apply.
            outcome = cargo.cargo(toolchain, mirror.work, "fetch", more=os.environ)
            downloads.note_outcome(staged, outcome)

    def compile(self, job: Job) -> Objects:
        sizes = read_api(job)
        with _in_target_folder(job) as (crate, target):
            linked = _build_crate(job, crate, target)
        linker = [*c_toolchain(job.toolchain).program, *_LINKING]
        # A build script compiles the crate's C itself.
        sources = compile_c_part(job, own_too="build.rs" not in job.staged.files)
        libraries = (job.work / _LIBRARIES).read_text().split()
        return Objects(
            list(sources), sizes, linker, [job.work / _ARCHIVE], libraries, linked, sources
        )


def target_folder(toolchain: Toolchain, settings: object) -> Path:
    """Crates are built in one folder, so that wrappers of one library share its build.

    Cargo never builds a registry's crate twice, so the name covers all else that could change one:
    both compilers, the CPU, and the settings.
    """
    name = cache.digest(toolchain.version, inner_c_toolchain(toolchain).identity, settings)
    return (paths.cache() / "cargo" / name[:16]).resolve()


@contextlib.contextmanager
def _in_target_folder(job: Job) -> Iterator[tuple[Crate, Path]]:
    """A copy of the crate that always lies in the same place, since its paths get into the code."""
    staged, toolchain = job.staged, job.toolchain
    with staged.copied() as mirror:
        first = open_crate(staged, toolchain, mirror)
        settings = first.configuration(), sorted(first.vendored.values())
    target = target_folder(toolchain, (*settings, settings_of(toolchain.program)))
    target.mkdir(parents=True, exist_ok=True)
    os.utime(target)
    mirror = Mirror(target / "sources", staged.directory, first.top)
    with FileLock(target / "lock"):
        shutil.rmtree(mirror.root, ignore_errors=True)
        try:
            shutil.copytree(job.work, mirror.work, symlinks=True)
            yield open_crate(staged, toolchain, mirror), target
        finally:
            shutil.rmtree(mirror.root, ignore_errors=True)


def _build_crate(job: Job, crate: Crate, target: Path) -> list[Linked]:
    """Leaves the archive and the list of its libraries in the job's folder."""
    _add_glue(job, crate)
    # Cargo would pass over RUSTFLAGS, since it is given the encoded ones.
    named = settings_of(job.toolchain.program).get("RUSTFLAGS", "").split()
    flags = [_LINES, *owner_settings.rustflags(job, crate), *named, *job.toolchain.flags]
    environment = cargo.variables(job.toolchain) | {
        **dict.fromkeys(cargo.TARGET_FOLDERS, str(target)),
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        "CARGO_PROFILE_RELEASE_STRIP": "none",
        **inner_c_settings(job.toolchain, CFLAGS=_C_LINES),
    }
    # With --target, build scripts do not get our flags, so the flag sets share them.
    host, work = cargo.host(job.toolchain), crate.mirror.work
    common = ["--offline", "--release", f"--target={host}"]
    # Cargo goes by dates, so it must keep nothing of the user's own packages.
    local = [f"--package={each['id']}" for each in crate.local]
    if not (
        cleaned := cargo.cargo(job.toolchain, work, "clean", *common, *local, more=environment)
    ).ok:
        raise compile_error(first_error(cleaned.text))
    job.inputs.known &= not crate.runs_own_tools

    command = ["cargo", "rustc", "--quiet", *common, *feature_options(job.staged), "--lib"]
    command += [
        "--crate-type=staticlib",
        "--",
        f"--print=native-static-libs={job.work / _LIBRARIES}",
    ]
    job.step(command, work, environment=environment, library=True)
    made = target / host / "release" / f"lib{library_of(crate.own)['name'].replace('-', '_')}.a"
    shutil.move(made, job.work / _ARCHIVE)
    read = [work / name for name in prerequisites(os.fsdecode(made.with_suffix(".d").read_bytes()))]
    generated = {path for path in read if path.is_relative_to(target)}
    generated -= {path for path in generated if path.is_relative_to(crate.mirror.root)}
    job.inputs.add(crate.mirror, set(read) - generated)
    # Cargo has read these again since `needs` did, and they may have been edited in between.
    manifests = [Path(each["manifest_path"]) for each in crate.local]
    job.inputs.watch(crate.mirror, [*manifests, crate.workspace / "Cargo.toml"])
    return crate.linked(made.parent / "deps")


def _add_glue(job: Job, crate: Crate) -> None:
    """SUPERCOP's crates offer plain Rust functions over arrays, and export nothing."""
    glue = paths.DATA / "measure" / "rust" / f"{job.staged.source.api.name}.rs"
    texts = (text for name, text in job.staged.files.items() if name.endswith(".rs"))
    root = Path(library_of(crate.own)["src_path"])
    exports = any(re.search(rb"no_mangle|export_name", text) for text in texts)
    if glue.exists() and not exports and root.resolve().is_relative_to(crate.mirror.work):
        root.write_bytes(root.read_bytes() + b"\n" + glue.read_bytes())
