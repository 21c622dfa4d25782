"""Flag sets, from compilers.toml or from one of SUPERCOP's okcompilers/c files."""

import re
import shlex
import unicodedata
from pathlib import Path

from pydantic import field_validator

from dhbench.errors import UsageError
from dhbench.suite.languages import Language, compiler_language
from dhbench.suite.text import TomlTable, read_text, read_toml

# What a web page or a paper puts in place of a space, a hyphen or a quotation mark.
_LOOKALIKE = re.compile(r"[\xa0\xad\u2000-\u2015\u2018-\u201f\u2028-\u202f\u2060\u2212\u3000]")


class FlagSet(TomlTable):
    command: str
    runner: str = ""
    quick: bool = False

    @field_validator("command", "runner")
    @classmethod
    def _words(cls, line: str) -> str:
        return tidy(line)

    @property
    def language(self) -> Language:
        words = (word for word in shlex.split(self.command) if not re.match(r"\w+=", word))
        return compiler_language(Path(next(words, "")).name)


class _CompilersFile(TomlTable):
    flag_set: list[FlagSet]


def tidy(line: str) -> str:
    """One spelling for each command. Raises ValueError for an empty one or an open quote."""
    if found := _LOOKALIKE.search(line):
        name = unicodedata.name(found[0]).lower()
        raise ValueError(f"the line {line!a} has U+{ord(found[0]):04X} ({name}); retype it")
    words = shlex.split(line)
    if not words:
        raise ValueError("it names no program")
    return shlex.join(words)


def flag_set_from(line: str, place: str) -> FlagSet:
    try:
        return FlagSet(command=tidy(line))
    except ValueError as error:
        raise UsageError(f"{place}: {str(error)[0].lower()}{str(error)[1:]}") from error


def read_flag_sets(path: Path) -> list[FlagSet]:
    text = read_text(path)
    # A setting before a command, as in `GOAMD64=v3 go build`, has a name in capitals.
    if path.suffix.lower() == ".toml" or re.search(r"^\s*(\[|[a-z_]+\s*=)", text, re.MULTILINE):
        flag_sets = read_toml(path, _CompilersFile).flag_set
    else:
        flag_sets = [
            flag_set_from(line, f"{path}:{number}")
            for number, line in enumerate(text.split("\n"), start=1)
            if line.strip() and not line.lstrip().startswith("#")
        ]
    if not flag_sets:
        raise UsageError(f"{path}: there is no flag set in it")
    return flag_sets
