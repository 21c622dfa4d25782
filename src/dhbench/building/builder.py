"""The seam between languages: a builder turns a directory and a flag set into objects."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from dhbench.building import harness
from dhbench.building.compiler import settings_of
from dhbench.building.inputs.mirror import Mirror
from dhbench.building.inputs.reading import Inputs
from dhbench.building.needs.support import Needs, needs_of
from dhbench.building.stage import Staged
from dhbench.building.toolchain import Toolchain, first_error, open_toolchain
from dhbench.host.process import MOST_MEMORY, supervise
from dhbench.results.faults import Cause, Failure, Fault
from dhbench.results.records import Linked
from dhbench.suite.flag_sets import flag_set_from
from dhbench.suite.interface import Sizes
from dhbench.suite.languages import OTHER_LANGUAGES

# Compiling may take this many times as long as one call may.
COMPILE_TIMEOUTS = 10
LIBRARY_TIMEOUTS = 90
# A build system may print a great deal before it fails.
_LOG = ".dhbench-log"
_KEEP_THE_END = f'"$@" >{_LOG} 2>&1; status=$?; tail -c 8000 {_LOG}; exit $status'


@dataclass
class Job:
    """One build in progress, in a scratch folder that holds the staged files."""

    staged: Staged
    toolchain: Toolchain
    needs: Needs
    mirror: Mirror
    timeout: float
    inputs: Inputs = field(default_factory=Inputs)
    # What its row should say of how it was built.
    notes: list[str] = field(default_factory=list)
    log: str = ""
    # On a second attempt: to take in .asm files and SUPERCOP's older names as well.
    lenient: bool = False

    @property
    def work(self) -> Path:
        return self.mirror.work

    def step(
        self,
        command: list[str],
        folder: str | Path = "",
        *,
        environment: Mapping[str, str] | None = None,
        library: bool = False,
    ) -> None:
        """Raises Failure if the command fails, and OSError if the disk is full.

        `library` is for a command that may build a whole library.
        """
        seconds = (LIBRARY_TIMEOUTS if library else COMPILE_TIMEOUTS) * self.timeout
        before, who = self.log, "the build" if library else "the compiler"
        if library:
            command = ["sh", "-c", _KEEP_THE_END, "sh", *command]
        ending = supervise(
            harness.warden(),
            command,
            self.work / folder,
            seconds=seconds,
            memory=(16 if library else 4) * MOST_MEMORY,
            environment=environment,
        )
        output = self._tidied(ending.output, folder)
        self.log += output
        if ending.succeeded:
            return
        if ending.cap == "time":
            reason = f"{who} ran for more than {seconds:g} s"
            raise Failure(Fault(cause=Cause.TIME_CAP, reason=reason))
        if ending.signal:
            self.log += f"error: {who} was ended by signal {ending.signal}\n"
        if library:
            # The first error may lie long before the end, which is all that the log keeps.
            whole = self._tidied((self.work / folder / _LOG).read_text("utf-8", "replace"), folder)
            raise compile_error(library_error(whole) or f"it exited with status {ending.status}")
        raise compile_error(first_error(self.log.removeprefix(before)) or "the compiler failed")

    def _tidied(self, output: str, folder: str | Path) -> str:
        """With the user's own paths in place of the scratch copy's."""
        for copy in (self.work, self.work / folder):
            output = output.replace(f"{copy}/", "")
        return output.replace(str(self.mirror.root), "")


@dataclass(frozen=True)
class Objects:
    paths: list[Path]
    # From api.h; None for a scheme that has none.
    sizes: Sizes | None
    # The command, without its inputs, that links them with the harness.
    linker: list[str]
    # What another language's compiler made, with its runtime; and the libraries that this needs.
    archives: Sequence[Path] = ()
    libraries: Sequence[str] = ()
    # The crates or modules in those archives, or the code of its tree that serves its calls.
    linked: Sequence[Linked] = ()
    # The source of each of the directory's own objects.
    sources: Mapping[Path, str] = field(default_factory=dict)


class Builder(Protocol):
    def needs(self, staged: Staged, toolchain: Toolchain) -> Needs:
        """What the objects depend on, as far as that is known without compiling."""

    def fetch(self, staged: Staged, toolchain: Toolchain) -> None:
        """Downloads what `needs` called fetchable."""

    def compile(self, job: Job) -> Objects:
        """Compiles the staged files into objects. Raises Failure."""


def c_toolchain(toolchain: Toolchain) -> Toolchain:
    """What compiles the C in a build, and links it."""
    if toolchain.language == "c":
        return toolchain
    return replace(harness.native(), flags=("-O2",))


def inner_c_toolchain(toolchain: Toolchain) -> Toolchain:
    """What cargo or go compiles the C of its packages with: the flag set's `CC`, or else ours."""
    if named := settings_of(toolchain.program).get("CC"):
        return open_toolchain(flag_set_from(named, f"CC in '{toolchain.line}'"))
    return harness.native()


def inner_c_settings(toolchain: Toolchain, **flags: str) -> dict[str, str]:
    """`CC`, and these variables of flags with the flag set's own added."""
    compiler, theirs = inner_c_toolchain(toolchain), settings_of(toolchain.program)
    joined = {name: f"{ours} {theirs.get(name, '')}".strip() for name, ours in flags.items()}
    return {"CC": shlex.join([*compiler.program, *compiler.flags]), **joined}


def needs_of_other(staged: Staged, toolchain: Toolchain) -> Needs:
    """What a directory in Rust or Go has in common with one in C."""
    if toolchain.language == "c":
        title = OTHER_LANGUAGES[staged.language].title
        return Needs(f"needs a run for this machine itself: {title} is not cross-compiled")
    needs = needs_of(staged, c_toolchain(toolchain))
    if toolchain.absent and not needs.unmet:
        return Needs(toolchain.absent, Cause.NOT_INSTALLED)
    needs.library_identities.append(inner_c_toolchain(toolchain).identity)
    return needs


def library_error(output: str) -> str:
    """A compiler's own error, with its place; or else a build system's last word."""
    if found := re.search(r"^(error(?:\[\w+\])?:.*)(?:\n\s*--> (.+))?", output, re.MULTILINE):
        # Cargo puts what a failed build script printed below its own line.
        script = found[1].startswith("error: failed to run custom build command")
        said = re.sub(r"(panicked at .*)\n", r"\1 ", output.partition("--- stderr")[2])
        if script and said.strip():
            return f"{found[1]}: {first_error(said)}"
        return f"{found[2]}: {found[1]}" if found[2] else found[1]
    lines = output.strip().splitlines()
    return first_error("\n".join([*lines[-1:], *lines]))


def compile_error(reason: str) -> Failure:
    return Failure(Fault(cause=Cause.DOES_NOT_COMPILE, reason=reason))


def unsupported(reason: str) -> Failure:
    return Failure(Fault(cause=Cause.CANNOT_RUN_HERE, reason=reason))
