"""The one reader and writer of result tarballs. docs/tarball.md describes the format."""

from dhbench.tarball.layout import TarballError
from dhbench.tarball.reader import find_tarballs, read_run
from dhbench.tarball.writer import write_run

__all__ = ["TarballError", "find_tarballs", "read_run", "write_run"]
