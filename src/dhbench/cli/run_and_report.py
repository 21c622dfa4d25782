from pathlib import Path
from typing import Any

import click

from dhbench import paths
from dhbench.cli.options import run_options
from dhbench.cli.run import run_and_print


@click.command("run-and-report")
@run_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the site goes [reports/].",
)
def command(out: Path | None, **options: Any) -> None:
    """Run, then turn all the results into a site."""
    tarball = run_and_print(**options)
    # Imported only now, so that pandas and matplotlib are not in memory during timing.
    from dhbench.site.build import build_site

    click.echo(f"Site: {build_site([tarball.parent], out or paths.default_reports())}")
