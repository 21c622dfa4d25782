"""`report`: turn result tarballs into a static site."""

from pathlib import Path

import click

from dhbench import paths


@click.command()
@click.option(
    "--results",
    metavar="DIR",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A folder of tarballs, or one tarball. Repeatable.  [default: results]",
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Where the site goes. Other files there are left alone.  [default: reports]",
)
def command(results: tuple[Path, ...], out: Path | None) -> None:
    """Turn result tarballs into a static site, and print the path of its front page."""
    # Imported here so that --help does not wait for pandas and matplotlib.
    from dhbench.site.build import build_site

    default = [paths.default_results()] if paths.default_results().exists() else []
    click.echo(build_site(list(results) or default, out or paths.default_reports()))
