"""The list of languages: which builder takes a directory, and with which flag sets."""

from collections.abc import Collection, Sequence
from pathlib import Path

from dhbench.building.builder import Builder, inner_c_toolchain
from dhbench.building.c.builder import CBuilder
from dhbench.building.compiler import Compiler, open_compiler
from dhbench.building.go.builder import GoBuilder
from dhbench.building.go.compiler import GO
from dhbench.building.rust.builder import RustBuilder
from dhbench.building.rust.compiler import RUSTC
from dhbench.building.stage import Staged
from dhbench.building.toolchain import Toolchain
from dhbench.suite.flag_sets import FlagSet, flag_set_from, read_flag_sets
from dhbench.suite.languages import Language

BUILDERS: dict[Language, Builder] = {"c": CBuilder(), "rust": RustBuilder(), "go": GoBuilder()}
_COMPILERS: dict[Language, Compiler] = {"rust": RUSTC, "go": GO}


def other_toolchains(
    languages: Collection[Language], lines: Sequence[str], file: Path | None, *, quick: bool
) -> list[Toolchain]:
    """The toolchains of those languages but C.

    Where flag sets are named, but none for a language, it gets its native one alone.
    """
    named = [flag_set_from(line, f"--compiler '{line}'") for line in lines]
    listed = read_flag_sets(file) if file else []
    found = []
    for language in sorted(_COMPILERS.keys() & set(languages)):
        compiler = _COMPILERS[language]
        own = [each for each in listed if each.language == language]
        own.sort(key=lambda each: not each.quick)
        own = [each for each in named if each.language == language] + own[: 1 if quick else None]
        usual = compiler.usual_lines()[: 1 if quick or named or listed else None]
        own = own or [FlagSet(command=line) for line in usual]
        found += [open_compiler(compiler, each) for each in own]
    for toolchain in found:
        inner_c_toolchain(toolchain)  # A `CC` that does not work is refused before any work.
    return list({toolchain.line: toolchain for toolchain in found}.values())


def toolchains_among(offered: list[Toolchain], staged: Staged | None) -> list[Toolchain]:
    """The toolchains of the directory's language. Where all C is cross-compiled, one of those."""
    for_c = [each for each in offered if each.language == "c"]
    if not staged or staged.language == "c":
        return for_c
    if all(each.runner for each in for_c):
        return for_c[:1]
    compiler = _COMPILERS[staged.language]
    own = [each for each in offered if each.language == staged.language]
    if staged.recipe.dispatches and compiler.portable_for_dispatch:
        own = _portable_for_native(compiler, own)
    return own[:1] if all(each.absent for each in own) else own


def _portable_for_native(compiler: Compiler, toolchains: list[Toolchain]) -> list[Toolchain]:
    lines = compiler.usual_lines()
    portable = FlagSet(command=lines[-1])
    chosen = (open_compiler(compiler, portable) if t.line == lines[0] else t for t in toolchains)
    return list(dict.fromkeys(chosen))
