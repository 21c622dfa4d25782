"""The seam between the pipeline and the kinds of thing that it measures."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from dhbench.building.build import Built
from dhbench.building.stage import Staged
from dhbench.building.toolchain import Toolchain
from dhbench.constant_time.leakage import TimingTest
from dhbench.constant_time.verdict import Verdict
from dhbench.harness.program import Program
from dhbench.harness.sanitizers import sanitizers_of
from dhbench.host import cache
from dhbench.host.privacy import Scrubber
from dhbench.results.faults import Fault
from dhbench.results.records import Build, FieldBuild, Profile, Series, Suite, Unit
from dhbench.suite.interface import Interface
from dhbench.suite.sources import Recipe, Source
from dhbench.timing.subject import Script, Subject
from dhbench.tracing.trace import Trace
from dhbench.tracing.trial import SMALL_CALL, Trial

# What a scheme's builds are judged against. Its repr must hold its whole value, for the cache.
Known = TypeVar("Known")
# For each operation, the total of each counter in the counting build.
Counts = dict[str, dict[str, int]]


@dataclass(frozen=True, eq=False)
class Problem(Generic[Known]):
    """One primitive or field, with the implementations of it that were selected."""

    scheme: "Scheme[Known]"
    name: str
    implementations: Sequence[Source]
    known: Known

    @functools.cached_property
    def known_digest(self) -> str:
        """Worked out once, since vectors may take megabytes and every build's key has them."""
        return cache.digest(self.known)


@dataclass(frozen=True)
class Terms:
    """What a judge is told besides the program and the known answers."""

    # Under which the build's traces are cached.
    key: str
    recipe: Recipe
    # The most instructions that the big checksum may take.
    big_checksum: int
    # Whether to go on judging, with aligned buffers, a build that needs them.
    aligned_buffers: bool
    # Bundled code for the same primitive, for a recipe that says `randomised`. `key` lacks it.
    reference: Program | None = field(default=None, repr=False)


class Judgement(BaseModel):
    """What a scheme's judge found."""

    model_config = ConfigDict(frozen=True)

    fault: Fault | None = None
    # A fault that the terms let pass, so that the build can be timed.
    needs_alignment: Fault | None = None
    warnings: list[str] = []
    # The checks that it did not get, or not in full.
    left_out: list[str] = []
    writes_static_memory: bool | None = None
    # Where it gives less than the primitive's whole shared secret.
    output_bytes: int | None = None
    validates: bool | None = None
    known_answers: int | None = None
    # Whether other threads or processes do much of its work.
    works_elsewhere: bool = False
    checksum_small: str | None = None
    checksum_big: str | None = None
    stack_bytes: int | None = None
    stack_by_operation: dict[str, int] = {}
    # Whether its keys come from randombytes.
    seeded: bool = True
    # Whether every result is fixed by the inputs and by what randombytes gives.
    repeatable: bool = True
    # As in Trial.
    call_size: int = SMALL_CALL
    # The buffers of one checked handshake, in hex, which every round of timing repeats.
    rehearsal: dict[str, str] = {}
    # The operations to time, and how many of each make one sample.
    repeats: dict[str, int] = {}


@dataclass(frozen=True, eq=False)
class Checked:
    """One build, as the stages up to the constant-time verdict leave it."""

    problem: Problem[Any]
    source: Source
    # None for a directory that could not be staged.
    staged: Staged | None
    toolchain: Toolchain
    built: Built
    judgement: Judgement
    verdict: Verdict
    # None unless it compiled.
    program: Program | None = None
    # None unless its secrets were followed.
    trace: Trace | None = None

    @property
    def fault(self) -> Fault | None:
        return self.judgement.fault or self.verdict.fault or self.judgement.needs_alignment

    @property
    def can_be_timed(self) -> bool:
        faulty = self.judgement.fault or self.verdict.fault
        return not faulty and not self.toolchain.runner and not sanitizers_of(self.toolchain)


@dataclass(frozen=True, eq=False)
class Observed:
    """One build, with what each later stage gave for it, if it took part."""

    checked: Checked
    counts: Counts | Fault | None = None
    timing_test: TimingTest | None = None
    subject: Subject | None = None
    # The trace that shows what one call of each operation runs.
    counted: Trace | None = None
    # By operation.
    profile: dict[str, Profile] = field(default_factory=dict)
    # The trace that shows what its calls leave behind.
    swept: Trace | None = None
    # As in a Judgement, for the stages after it.
    left_out: tuple[str, ...] = ()

    @property
    def fault(self) -> Fault | None:
        stages = self.timing_test, self.subject, self.checked
        return next((stage.fault for stage in stages if stage and stage.fault), None)


@dataclass(frozen=True)
class Records:
    """One problem's part of a run."""

    suite: Suite
    builds: list[Build] = field(default_factory=list)
    field_builds: list[FieldBuild] = field(default_factory=list)
    samples: dict[str, Series] = field(default_factory=dict)
    # For the user, about builds that no ranking will show.
    remarks: list[str] = field(default_factory=list)


class Scheme(ABC, Generic[Known]):
    interface: Interface

    @property
    def ranked(self) -> bool:
        """Whether its builds are rows of a ranking. The others are built only by `run`."""
        return self.interface.table is not None

    @property
    def ranked_by(self) -> tuple[str, ...]:
        """The operations whose total time chooses an implementation's best build, if any do."""
        return self.interface.table.ranked_operations if self.interface.table else ()

    def toolchains(self, offered: list[Toolchain]) -> list[Toolchain]:
        """The toolchains that are worth its time, where the user has named none."""
        return offered

    @abstractmethod
    def judge(self, program: Program, source: Source, known: Known, terms: Terms) -> Judgement:
        """Is this build right, and is it safe to call?"""

    def trial(self, program: Program, known: Known, judgement: Judgement, recipe: Recipe) -> Trial:
        """What the constant-time checkers run."""
        raise NotImplementedError(f"{self.interface.name} has no secrets")

    def count(self, program: Program, judgement: Judgement) -> Counts:
        """Runs each operation of a counting build once. Raises Failure."""
        raise NotImplementedError(f"{self.interface.name} has no counting build")

    @abstractmethod
    def script(self, checked: Checked) -> Script:
        """What one round of timing asks of a build."""

    @abstractmethod
    def record(
        self, problem: Problem[Known], builds: Sequence[Observed], unit: Unit, scrubber: Scrubber
    ) -> Records: ...
