"""The `model` command."""

import json
import math

import click

from dhbench.errors import UsageError
from dhbench.rns import published, report
from dhbench.rns.program import Operation

MOST_CHANNELS = 128


def _offsets(_: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    try:
        offsets = [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        offsets = []
    if not 1 <= len(offsets) <= MOST_CHANNELS:
        raise UsageError(
            f"{option.opts[0]} takes 1 to {MOST_CHANNELS} whole numbers, as in 0,1,3; not '{text}'"
        )
    return offsets


@click.command(name="model")
@click.argument("primitive")
@click.option(
    "-n",
    "--channels",
    type=click.IntRange(1, MOST_CHANNELS),
    help="Rowers, each with one modulus of either base.  [default: as published]",
)
@click.option(
    "-r",
    "--width",
    type=click.IntRange(4, 256),
    help="Bits in a modulus.  [default: as published]",
)
@click.option(
    "--depth",
    type=click.IntRange(1, 1000),
    default=published.PIPELINE_DEPTH,
    show_default=True,
    help="Stages in a Rower's pipeline.",
)
@click.option(
    "--clock",
    type=float,
    metavar="MHZ",
    help="It does not follow n, r or the depth.  [default: as published for Stratix II]",
)
@click.option(
    "--overhead",
    type=click.IntRange(0, 10**6),
    help="Cycles added to each ladder step; 0 gives the bare schedule.  [default: calibrated]",
)
@click.option(
    "--first-base",
    callback=_offsets,
    metavar="E,E,…",
    help="Your own moduli 2^r - E, starting with 0. Needs --second-base.",
)
@click.option("--second-base", callback=_offsets, metavar="E,E,…", help="As --first-base.")
@click.option(
    "--operation", type=click.Choice(["shared", "keypair"]), default="shared", show_default=True
)
@click.option(
    "--format", "style", type=click.Choice(["table", "json"]), default="table", show_default=True
)
def command(
    primitive: str,
    channels: int | None,
    width: int | None,
    depth: int,
    clock: float | None,
    overhead: int | None,
    first_base: list[int] | None,
    second_base: list[int] | None,
    operation: Operation,
    style: str,
) -> None:
    """Modelled cycles of Guillermin's RNS coprocessor, for one operation of PRIMITIVE.

    PRIMITIVE is a Brainpool curve, such as brainpoolp256r1. Nothing is measured: the figures
    come from scheduling the microprogram that the `rns` implementation runs.
    """
    if clock is not None and not (math.isfinite(clock) and clock >= 0.001):
        raise UsageError(f"--clock takes megahertz, 0.001 or more; not {clock:g}")
    size = report.size_of(primitive)
    bases = report.bases_for(size, channels, width, first_base, second_base)
    figures = report.describe(size, bases, operation, depth, clock, overhead)
    click.echo(json.dumps(figures, indent=2) if style == "json" else report.as_text(figures))
