"""How a scheme describes its C API, so that one reader, builder and harness serve every scheme."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Literal, NamedTuple

from dhbench.results.scheme_table import SchemeTable

# Lengths in bytes, by the name of the buffer.
Sizes = dict[str, int]
# A guest may accept what it is "required" to refuse, and is then marked as not validating.
# Accepting what it is "essential" to refuse, such as a forgery, is wrong in anyone.
Refusal = Literal["wrong", "allowed", "required", "essential"]


# Every scheme calls its secret key so.
SECRET_KEY = "sk"


class Role(Enum):
    """What an argument is to its buffer. measure/public_key/scheme.h has the same roles."""

    INPUT = auto()
    OUTPUT = auto()
    # An output with room for its own size, if api.h gives one, and for as much as each LENGTH says.
    GROWING_OUTPUT = auto()
    # The length of an input, which may then differ from case to case.
    LENGTH = auto()
    # Where the function reports how much of an output it has filled.
    LENGTH_PLACE = auto()
    # The number of items in an input. Every buffer of the call holds that many, end to end.
    COUNT = auto()


class Parameter(NamedTuple):
    """An argument as source code declares it."""

    name: str
    role: Role
    buffer: str


@dataclass(frozen=True)
class Operation:
    """A function of the API."""

    name: str
    function: str
    # In the function's order: each one's role, and the name of the buffer that it is or measures.
    arguments: tuple[tuple[Role, str], ...]
    # What messages call the bytes that it draws from randombytes; empty if it draws none.
    draws: str = ""
    # False if it may rightly draw nothing, as a deterministic signer does.
    must_draw: bool = True
    # False for a build whose results are not fixed by what it is given, as with a system's nonce.
    repeatable: bool = True
    # The inputs on which its first output may lie.
    overlaps: tuple[str, ...] = ()

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return self._buffers(Role.INPUT)

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        return self._buffers(Role.OUTPUT, Role.GROWING_OUTPUT)

    @cached_property
    def given(self) -> tuple[str, ...]:
        """The names of all that determines its result."""
        return (self.draws, *self.inputs) if self.draws else self.inputs

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        """The names of what it is given in secret. An operation that verifies has none."""
        return tuple(name for name in self.given if name in (self.draws, SECRET_KEY))

    @cached_property
    def is_batch(self) -> bool:
        """Whether it takes many items. A refusal of one then leaves the others' results."""
        return bool(self._buffers(Role.COUNT))

    @cached_property
    def varying(self) -> tuple[str, ...]:
        """The names of the buffers whose length may differ from case to case."""
        if self.is_batch:
            return (*self.outputs, *self.inputs)
        return self._buffers(Role.LENGTH, Role.LENGTH_PLACE, Role.GROWING_OUTPUT)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        names = {Role.LENGTH: "{}len", Role.LENGTH_PLACE: "{}len", Role.COUNT: "n"}
        return tuple(
            Parameter(names.get(role, "{}").format(buffer), role, buffer)
            for role, buffer in self.arguments
        )

    def fits(self, given: Mapping[str, bytes], sizes: Sizes) -> bool:
        """Whether the function can be called with these, by an implementation of these sizes."""
        items = next((len(given[name]) // sizes[name] for name in self._buffers(Role.COUNT)), 1)
        free = self._buffers(Role.LENGTH)
        sized = (name for name in given if name in sizes and name not in free)
        return all(len(given[name]) == items * sizes[name] for name in sized)

    def _buffers(self, *roles: Role) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for role, name in self.arguments if role in roles))


@dataclass(frozen=True)
class Line:
    """One kind of line in a vector file."""

    operation: Operation
    # For each column, its title and what it holds: one of the operation's given or outputs.
    columns: Mapping[str, str]
    refusal: Refusal = "wrong"


@dataclass(frozen=True, eq=False)
class Api:
    """A form in which a directory may offer a scheme, as crypto_scalarmult offers crypto_dh."""

    # Its folder in a tree, and the prefix of its functions.
    name: str
    # The macro of api.h that gives each buffer's length. With none, there is no api.h.
    size_macros: Mapping[str, str] = field(default_factory=dict)
    # What follows the name in each symbol that its header declares.
    suffixes: tuple[str, ...] = ()
    # A file of measure/include/ that presents it as the scheme's own API.
    adapter: str = ""


@dataclass(frozen=True, eq=False)
class Interface:
    """All that a scheme declares."""

    # Its own API comes first, and is named crypto_ and then the scheme's name.
    apis: tuple[Api, ...]
    # The folders that make its harness, and the libraries that those need.
    harness: tuple[str, ...]
    libraries: tuple[str, ...] = ()
    # Those that api.h gives a size, in the harness's order, with that size's name in the records.
    buffers: Mapping[str, str] = field(default_factory=dict)
    # The buffers that an outsider does not see.
    secret_buffers: tuple[str, ...] = (SECRET_KEY,)
    operations: tuple[Operation, ...] = ()
    # Further functions, which an implementation need not define.
    optional: tuple[Operation, ...] = ()
    lines: Mapping[str, Line] = field(default_factory=dict)
    # Its figures, its ranking and its words. None if its builds are not rows of a ranking.
    table: SchemeTable | None = None

    def __post_init__(self) -> None:
        if not self.table:
            return
        if self.table.name != self.name:
            raise ValueError(f"{self.apis[0].name} has the table of {self.table.name}")
        if stray := {each.name for each in self.operations} - self.table.operations.keys():
            raise ValueError(f"the table of {self.name} lacks the operation {min(stray)}")
        if stray := set(self.buffers.values()) ^ self.table.sizes.keys():
            raise ValueError(f"{self.name} needs {min(stray)} in both its buffers and its table")

    @property
    def name(self) -> str:
        return self.apis[0].name.removeprefix("crypto_")
