"""Modelled cycles for one whole operation on the coprocessor."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

from dhbench.rns import program, published
from dhbench.rns.bases import Bases, choose
from dhbench.rns.schedule import schedule

# The one published row that the model is fitted to. The other nine are predictions.
CALIBRATION_ROW = published.row("Stratix", 256)

PHASES = {
    "conversion_in": ("convert_in",),
    "validation": ("curve_equation",),
    "ladder": ("ladder_start", "ladder_step"),
    "y_recovery": ("recover_y",),
    "inversion": ("take_z", "square", "multiply_square", "affine_x", "affine_y"),
    "conversion_out": ("convert_out",),
}


@dataclass(frozen=True)
class Figures:
    """Every cycle is busy, idle or overhead, and belongs to one phase."""

    phases: dict[str, int]
    busy: int
    overhead: int
    cox: int
    ladder_idle_share: float
    reductions: int
    word_multiplications: int

    @property
    def cycles(self) -> int:
        return sum(self.phases.values())

    @property
    def idle(self) -> int:
        return self.cycles - self.busy - self.overhead

    @property
    def idle_share(self) -> float:
        """Of the scheduled cycles: nothing is known of what the Rowers do in the overhead."""
        return self.idle / (self.busy + self.idle)

    def share(self, phase: str) -> float:
        return self.phases[phase] / self.cycles

    def milliseconds(self, megahertz: float) -> float:
        return self.cycles / megahertz / 1000


def simulate(
    bases: Bases,
    *,
    overhead: int,
    depth: int = published.PIPELINE_DEPTH,
    operation: program.Operation = "shared",
) -> Figures:
    """`overhead` is cycles added to each ladder step. The pipeline drains between routines."""
    calls = Counter(program.sequence(bases.prime, operation))
    plans = {name: schedule(program.ROUTINES[name], bases, depth) for name in calls}
    phases = {
        phase: sum(calls[name] * plans[name].cycles for name in routines if name in calls)
        for phase, routines in PHASES.items()
    }
    added = overhead * calls["ladder_step"]
    phases["ladder"] += added
    busy = sum(times * plans[name].busy for name, times in calls.items())
    return Figures(
        phases=phases,
        busy=busy,
        overhead=added,
        cox=sum(times * plans[name].cox for name, times in calls.items()),
        ladder_idle_share=1 - plans["ladder_step"].busy / plans["ladder_step"].cycles,
        reductions=sum(times * _reductions(name) for name, times in calls.items()),
        word_multiplications=busy * bases.channels,
    )


@cache
def published_bases(bits: int) -> Bases:
    size = published.SIZES[bits]
    return choose(size.prime, size.channels, size.width)


@cache
def calibrated_overhead() -> int:
    """The whole number of cycles a ladder step that brings the model nearest to the one row."""
    bare = simulate(published_bases(CALIBRATION_ROW.bits), overhead=0)
    return round((CALIBRATION_ROW.cycles - bare.cycles) / CALIBRATION_ROW.bits)


def _reductions(routine: str) -> int:
    return sum(isinstance(each, program.Reduce) for each in program.instructions(routine))
