"""What the tracer tells the driver. The tracer starts often, so this imports nothing heavy."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal, NamedTuple

# A file, and an offset into it. The program, and what lies beside it, go by their bare names.
Location = tuple[str, int]
# An instruction: where it is, and its bytes in hex.
Located = tuple[Location, str]
# Where a secret went astray, and into what.
SiteKey = tuple[Location, str]
# Instructions in a row: where they start, a word of hex for each, and how often they ran.
Stretch = tuple[Location, str, int]
# What one call of each operation ran, without randombytes and crypto_declassify.
Executions = dict[str, list[Stretch]]
# A use of crypto_declassify: its caller's distance from that function, and which use of that
# caller's it is within the call, from 0.
ClaimKey = tuple[int, int]
# In place of the number of a followed call, for a call that was not made.
SKIPPED = -1


class Obstacle(StrEnum):
    """Why a call could not be followed to its end."""

    THREADS = auto()
    INSTRUCTION = auto()
    SYSTEM_CALL = auto()
    CHANGING_CODE = auto()
    MMX_WITH_X87 = auto()
    SIGNAL_HANDLER = auto()
    SHARED_FILE = auto()
    CRASH = auto()


@dataclass
class Reach:
    """A place where a secret must not be, and was."""

    instruction: Located
    sink: str
    # Where the instruction lay in this process.
    address: int
    callers: list[Location] = field(default_factory=list)

    @property
    def key(self) -> SiteKey:
        return self.instruction[0], self.sink


class Sighting(NamedTuple):
    """What happened at one site in one call. Its hashes and addresses hold for one process."""

    # Its place in the report's sites.
    site: int
    hits: int
    # A hash of all that an observer saw there, and one of the callers at each hit.
    seen: int = 0
    context: int = 0
    # The start of what was seen, in hex: for each streak of one value, three words that give the
    # value, the streak's length, and the instructions run before it.
    streaks: str = ""


@dataclass
class Forced:
    """How a call went on after one of its branches was forced the other way."""

    ending: Literal["dies", "returns", "unknown"]
    # Whether the branch's own function neither chose nor returned after that.
    straight: bool
    # The sites that secrets reached after that.
    reached: list[int]


@dataclass
class FollowedCall:
    # Its place among the requests.
    number: int
    sightings: list[Sighting] = field(default_factory=list)
    # The uses of crypto_declassify that made a secret public, with their lengths.
    claims: list[tuple[ClaimKey, int]] = field(default_factory=list)
    # For each output: whether it is a secret, and whether the taint got there.
    outputs: list[tuple[bool, bool]] = field(default_factory=list)
    # The instructions that it ran: in all, and until a public value first existed, if one did.
    instructions: int = 0
    first_public: int = 0
    # What ran, for a call that was to be followed in any case. Stretches may overlap.
    executed: list[Stretch] = field(default_factory=list)
    forced: Forced | None = None


@dataclass
class Residue:
    """The taint that one call left behind."""

    call: int
    # The length of each piece, the kind of place that it lies in, and who wrote it.
    pieces: list[tuple[int, str, Location]]
    # The bytes of those places in hex, by the number of this call and of some others like it.
    contents: dict[int, str] = field(default_factory=dict)


@dataclass
class Report:
    # For each call that ended: the place in `followed` of the one that took its path, and the
    # random bytes that it drew from anywhere.
    twins: list[int] = field(default_factory=list)
    drawn: list[int] = field(default_factory=list)
    followed: list[FollowedCall] = field(default_factory=list)
    sites: list[Reach] = field(default_factory=list)
    # Where crypto_declassify was called from, by the first part of a ClaimKey.
    claimants: dict[int, Location] = field(default_factory=dict)
    residues: list[Residue] = field(default_factory=list)
    # From a search for them: each instruction, its runs up to its last public result, and in hex a
    # mask of the public bits for each of those runs.
    public_values: list[tuple[Location, int, str]] = field(default_factory=list)
    # The instructions that have a caveat and ran on a secret, in hex.
    noted: list[str] = field(default_factory=list)
    # The files whose code ran, but for the program's own.
    modules: list[str] = field(default_factory=list)
    threads_held: int = 0
    # The features of the CPU, where that is an emulator's.
    features: list[str] = field(default_factory=list)
    obstacle: Obstacle | None = None
    obstacle_at: Located | None = None
    obstacle_detail: str = ""

    def path_of(self, call: int) -> FollowedCall | None:
        """The followed call that stands for this one, if it was made and ended."""
        made = call < len(self.twins) and self.twins[call] != SKIPPED
        return self.followed[self.twins[call]] if made else None
