"""The story of a verdict, which every page tells alike: how sure it is, and by which rules."""

from typing import NamedTuple

from dhbench.formats import verdicts
from dhbench.formats.evidence import replay_command
from dhbench.formats.text import VERDICTS, plural
from dhbench.formats.verdicts import caveat_kinds, how_sure
from dhbench.results.entries import Entry
from dhbench.results.evidence import RULES, Caveat, Site
from dhbench.site.machine import Machine
from dhbench.site.marks import LEAK_MARKS, UNCHECKED, UNCLAIMED

_FINDINGS = ("leak", "suspect")


class Evidence(NamedTuple):
    """All that backs a verdict, for templates/verdict.html."""

    entry: Entry
    how_sure: str
    checked_by: str
    rules: str
    newer: str
    caveats: list[Caveat]
    # The first site of each cause, with words on its other sites.
    groups: list[tuple[Site, str]]
    replay: str
    foreign: bool


def evidence(machine: Machine, entry: Entry) -> Evidence:
    groups = verdicts.grouped(entry.build.constant_time_sites)
    return Evidence(
        entry,
        how_sure(entry.build),
        verdicts.checked_by(entry),
        _rules_in_words(entry),
        newer_verdict(machine, entry),
        verdicts.caveats(entry),
        [(each[0], verdicts.others_text(each)) for each in groups],
        replay_command(entry),
        verdicts.has_foreign_leak(entry),
    )


def has_verdict(entry: Entry) -> bool:
    return entry.build.constant_time in ("pass", *_FINDINGS)


def by_earlier_rules(entry: Entry) -> bool:
    ours = has_verdict(entry) and not entry.run.manifest.imported
    return ours and (entry.build.constant_time_rules or RULES) < RULES


def verdict_marks(entry: Entry) -> list[str]:
    """The verdict as marks, for a table that has no column for it."""
    build = entry.build
    if build.constant_time == "leak":
        mark = LEAK_MARKS[how_sure(build)]
    elif build.status != "ok":
        return []
    elif build.constant_time == "pass":
        mark = "pass, with caveats" if caveat_kinds(entry) else "pass"
    else:
        mark = {"suspect": "suspect", "not-claimed": UNCLAIMED}.get(build.constant_time, UNCHECKED)
    return [mark, *["earlier rules"] * by_earlier_rules(entry)]


def story(machine: Machine, entry: Entry) -> str:
    """What stands under the verdict. Of a finding it says first how sure that is."""
    build = entry.build
    if build.constant_time in _FINDINGS:
        sites = len(build.constant_time_sites)
        words = [how_sure(build), f"at {plural(sites, 'place')}" * bool(sites)]
    else:
        words = [", ".join(caveat_kinds(entry))]
    words += ["by earlier rules" * by_earlier_rules(entry), newer_verdict(machine, entry)]
    return "; ".join(filter(None, words))


def newer_verdict(machine: Machine, entry: Entry) -> str:
    """Names a later finding that differs: of this flag set, or else by today's rules anywhere."""
    build = entry.build
    recheck = machine.contender(entry).rechecks.get(build.compiler, entry)
    if recheck is not entry:
        later = recheck.build
        found = VERDICTS[later.constant_time] if later.status == "ok" else later.status
        return f"a later check gives {found}"
    newer = machine.newer_verdicts.get(f"{build.primitive}/{build.implementation}")
    if newer and by_earlier_rules(entry) and build.constant_time not in newer.verdicts:
        return f"today's rules give {VERDICTS[newer.verdicts[0]]} on {newer.machine}"
    return ""


def _rules_in_words(entry: Entry) -> str:
    """A sentence on the rules that gave the verdict. Empty where there is none."""
    rules = entry.build.constant_time_rules
    if not has_verdict(entry):
        return ""
    if entry.run.manifest.imported:
        return "The verdict was imported, and the data file does not say which rules gave it."
    if by_earlier_rules(entry):
        return (
            f"The verdict is by edition {rules} of the rules, which asked for no witness and"
            f" tested no claims. Today's is edition {RULES}, and may give another."
        )
    return f"The verdict is by edition {rules} of the rules." if rules else ""
