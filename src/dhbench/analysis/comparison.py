"""What changed between two runs, for each implementation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from dhbench.analysis.setbacks import (
    SETBACK_KINDS,
    Setback,
    SetbackKind,
    fault_of,
    passes,
    setbacks_of,
)
from dhbench.errors import UsageError
from dhbench.formats.libraries import linked_differences, revision_of, revision_text
from dhbench.results import stats
from dhbench.results.alike import Edit, Name, alike
from dhbench.results.choice import by_implementation, standing
from dhbench.results.entries import Entry, entries_of
from dhbench.results.records import Run
from dhbench.results.scheme_table import SchemeTable, Titled
from dhbench.results.schemes import figures_of, operations_among

ChangeKind = (
    SetbackKind | Literal["unclear", "faster", "same", "fixed", "added", "removed", "untimed"]
)
_BY_URGENCY: tuple[ChangeKind, ...] = ("slower", "unclear", "faster", "same")
# In JSON, the ratio of shared secrets has the bare name.
_JSON_NAMES = {"shared_ratio": "ratio"}

# New over old, with the ends of its 95% interval.
Ratio = tuple[float, float | None, float | None]


@dataclass
class Change:
    machine: str
    primitive: str
    implementation: str
    scheme: SchemeTable
    # What its times show, or why there is no ratio.
    outcome: ChangeKind
    # The flag set of the new build that was compared.
    compiler: str | None = None
    ratios: dict[str, Ratio] = field(default_factory=dict)
    # Old and new, under that flag set.
    instructions: dict[str, tuple[int, int]] = field(default_factory=dict)
    # Whether it is "slower" only because of the counts.
    by_instructions: bool = False
    noisy: bool = False
    differences: list[str] = field(default_factory=list)
    # Why it fails the comparison, the gravest first; and what the user has accepted.
    setbacks: list[Setback] = field(default_factory=list)
    accepted: list[Setback] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.primitive}/{self.implementation}"

    @property
    def regression(self) -> bool:
        return bool(self.setbacks)

    @property
    def verdict(self) -> ChangeKind:
        found = self.setbacks or self.accepted
        return found[0].kind if found and self.outcome != "added" else self.outcome

    def as_dict(self, declared: Mapping[str, Titled]) -> dict[str, Any]:
        figures: dict[str, float | None] = {}
        for name in declared:
            start = _JSON_NAMES.get(f"{name}_ratio", f"{name}_ratio")
            ratio = self.ratios.get(name, (None, None, None))
            for end, value in zip(("", "_low", "_high"), ratio, strict=True):
                figures[start + end] = value and round(value, 5)
        for name in operations_among(declared):
            old, new = self.instructions.get(name, (None, None))
            figures |= {f"{name}_instructions_old": old, f"{name}_instructions_new": new}
        return {
            "primitive": self.primitive,
            "implementation": self.implementation,
            "verdict": self.verdict,
            "regression": self.regression,
            **figures,
            "by_instructions": self.by_instructions and self.verdict == "slower",
            "noisy": self.noisy,
            "differences": [*self.differences, *(e.why for e in self.setbacks + self.accepted)],
            "machine": self.machine,
            "compiler": self.compiler,
            "setbacks": list(dict.fromkeys(each.kind for each in self.setbacks)),
            "accepted": list(dict.fromkeys(each.kind for each in self.accepted)),
        }


def as_dicts(changes: Sequence[Change]) -> list[dict[str, Any]]:
    """The changes for scripts. All have the same keys, with None for those of other schemes."""
    declared = figures_of(change.scheme for change in changes)
    return [change.as_dict(declared) for change in changes]


def compare(
    old: Run, new: Run, threshold: float, edits: Mapping[Name, Edit] | None = None
) -> list[Change]:
    """The threshold is a fraction: 0.02 for 2%. `edits` has each new name, against a revision."""
    before, after = _by_implementation(old), _by_implementation(new)
    if edits is None and not before.keys() & after.keys():
        raise UsageError("the two runs have no implementation in common")
    changes, everywhere = [], run_differences(old, new)
    for name, builds in after.items():
        edit = edits[name] if edits else None
        earlier = before.pop((edit and edit.renamed_from) or name, [])
        change = Change(new.host.machine, *name, builds[0].scheme, "added")
        found = setbacks_of(earlier, builds, edit)
        # A slowdown against something that is not the revision means nothing.
        if earlier and edit and edit.uncompared:
            change.outcome = "untimed"
        elif earlier:
            slowdown = _compare_times(change, *alike(earlier, builds), threshold)
            # The same code under a new name is timed twice, and differs only by chance.
            if edit and edit.changed != "code" and change.outcome in _BY_URGENCY:
                change.outcome, slowdown = "same", []
            found += slowdown
            change.differences += everywhere
        if not found:
            faults = [fault for entry in builds if (fault := fault_of(entry.build))]
            change.differences += [f"not new: {fault}" for fault in faults[:1]]
        change.setbacks = _in_order(found)
        changes.append(change)
    changes += [Change(new.host.machine, *n, before[n][0].scheme, "removed") for n in before]
    return sorted(changes, key=lambda change: (change.primitive, change.implementation))


def run_differences(old: Run, new: Run) -> list[str]:
    facts = ("machine", "cpu", "kernel", "counter", "governor", "turbo", "smt", "core_type")
    pairs = {fact: (getattr(old.host, fact), getattr(new.host, fact)) for fact in facts}
    pairs["dhbench"] = old.manifest.dhbench, new.manifest.dhbench
    found = [f"{fact}: {was} -> {now}" for fact, (was, now) in pairs.items() if was != now]
    runs = {"old": old, "new": new}
    return found + [
        f"the {n} run is incomplete" for n, r in runs.items() if not r.manifest.complete
    ]


def verdict_of(ratio: Ratio, threshold: float) -> ChangeKind:
    """A change must both pass the threshold and stand clear of the noise."""
    value, low, high = ratio
    if low is None or high is None:
        return "same" if abs(value - 1) <= threshold else "unclear"
    if value > 1 + threshold and low > 1:
        return "slower"
    if value < 1 - threshold and high < 1:
        return "faster"
    # An interval that would also allow twice the threshold cannot vouch for "same".
    room = 2 * max(threshold, 0.01)
    return "same" if 1 - room <= low and high <= 1 + room else "unclear"


def _by_implementation(run: Run) -> dict[Name, list[Entry]]:
    """Each implementation's builds, led by the one that stands for it."""
    grouped = {}
    for builds in by_implementation(entries_of(run)):
        first = standing(builds)
        others = [entry for entry in builds if entry is not first]
        grouped[first.primitive.name, first.implementation.name] = [first, *others]
    return grouped


def _in_order(setbacks: Sequence[Setback]) -> list[Setback]:
    """One of each kind, the gravest first. But whoever accepts exemptions must see them all."""
    shown: dict[object, Setback] = {}
    for each in sorted(setbacks, key=lambda each: SETBACK_KINDS.index(each.kind)):
        shown.setdefault(each if each.kind == "exempted" else each.kind, each)
    return list(shown.values())


def _compare_times(change: Change, old: Entry, new: Entry, threshold: float) -> list[Setback]:
    """Fills in the change from its two builds. Gives the slowdown, if there is one."""
    if old.figure and new.figure and old.unit != new.unit:
        raise UsageError(f"the old run is in {old.unit} and the new one in {new.unit}: no ratio")
    change.compiler, change.noisy = new.build.compiler, old.noisy or new.noisy
    change.differences = _differences(old, new)
    for name in new.scheme.figures:
        if (top := new.timing(name)) and (bottom := old.timing(name)):
            if stats.are_alike(top, bottom):
                change.ratios[name] = stats.ratio(top, bottom)
            else:
                kinds = f"a {bottom.statistic} -> a {top.statistic}"
                change.differences.append(f"{name}: {kinds}, so no ratio")
    if old.build.compiler == new.build.compiler:
        counts = old.build.instructions, new.build.instructions
        change.instructions = {n: (counts[0][n], counts[1][n]) for n in counts[1] if n in counts[0]}

    timed = [name for name in new.build.timings if name in old.build.timings]
    # Where times give no ratio, the counts may still tell.
    verdicts: dict[str, ChangeKind] = {
        name: verdict_of(change.ratios[name], threshold) if name in change.ratios else "unclear"
        for name in timed
    }
    change.outcome = min(verdicts.values(), key=_BY_URGENCY.index, default="untimed")
    # Code that leaks sets no pace for the code that mends it.
    mended = old.build.constant_time == "leak" and new.build.constant_time == "pass"
    if mended or (not passes(old.build) and new.build.status == "ok"):
        change.outcome = "fixed"
    elif change.outcome == "slower":
        name = next(name for name in timed if verdicts[name] == "slower")
        title = new.scheme.operations[name].title
        return [Setback("slower", f"{title} takes {change.ratios[name][0] - 1:.1%} longer")]
    elif timed and new.run.manifest.complete and (lost := _lost_batch(old, new, threshold)):
        change.outcome = "slower"
        return [lost]
    # Under -march=native, or with dispatch at run time, another CPU runs other instructions.
    elif change.outcome == "unclear" and old.run.host.features == new.run.host.features:
        for name in (name for name in timed if verdicts[name] == "unclear"):
            was, now = change.instructions.get(name, (0, 0))
            if now > was * (1 + threshold):
                change.outcome, change.by_instructions = "slower", True
                title = new.scheme.operations[name].title
                return [Setback("slower", f"{title} runs {now - was:,} more instructions")]
    return []


def _lost_batch(old: Entry, new: Entry, threshold: float) -> Setback | None:
    """Those who called a batch that is gone must make single calls."""
    for batch, single in new.scheme.batches.items():
        was, now = old.timing(batch), new.timing(single)
        if was and now and not new.timing(batch):
            ratio = stats.ratio(now, was)
            if verdict_of(ratio, threshold) == "slower":
                why = f"it has no batch any more, and single calls take {ratio[0] - 1:.1%} longer"
                return Setback("slower", why)
    return None


def _differences(old: Entry, new: Entry) -> list[str]:
    pairs = {
        "name": tuple(f"{e.primitive.name}/{e.implementation.name}" for e in (old, new)),
        "compiler": (old.build.compiler, new.build.compiler),
        "compiler version": (old.build.compiler_version, new.build.compiler_version),
        "status": (old.build.status, new.build.status),
    }
    found = [f"{fact}: {was} -> {now}" for fact, (was, now) in pairs.items() if was != now]
    changed = old.implementation.source_hash != new.implementation.source_hash
    # A run made before libraries were recorded says nothing of them, and nor does a failed build.
    if old.build.linked and new.build.linked:
        found += linked_differences(old.build.linked, new.build.linked)
    was, now = revision_text(revision_of(old)), revision_text(revision_of(new))
    if changed and was and now and was != now:
        found.append(f"commit: {was} -> {now}")
    return ["sources changed"] * changed + found
