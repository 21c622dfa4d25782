"""./do export"""

import gzip
from pathlib import Path

import click

from dhbench.errors import UsageError
from dhbench.supercop.data_export import data_lines
from dhbench.tarball import find_tarballs, read_run
from dhbench.tarball.atomic import create


@click.command("export")
@click.argument("arguments", metavar="TARBALL...", nargs=-1, required=True)
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A new file, compressed if it ends in .gz.  [default: standard output]",
)
def command(arguments: tuple[str, ...], out: Path | None) -> None:
    """Write result tarballs as one SUPERCOP data file."""
    _export_data(arguments, out)


def _export_data(tarballs: tuple[str, ...], out: Path | None) -> None:
    found = find_tarballs(tarballs)
    if not found:
        raise UsageError(f"no tarballs in {', '.join(tarballs)}")
    data = b"".join("".join(data_lines(read_run(path))).encode() for path in found)
    if not data:
        raise UsageError(f"no Diffie-Hellman builds in {', '.join(tarballs)}")
    if out is None or str(out) == "-":
        click.echo(data, nl=False)
    elif not create(out, gzip.compress(data, mtime=0) if out.suffix == ".gz" else data):
        raise UsageError(f"--out {out} exists; name a new file")
