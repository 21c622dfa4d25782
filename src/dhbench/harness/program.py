"""One built program: sending it requests, and saying what went wrong when it does not answer."""

import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dhbench.building import elf, harness
from dhbench.building.toolchain import Toolchain
from dhbench.harness import sanitizers
from dhbench.host import cache
from dhbench.host.process import MIB, MOST_MEMORY, MOST_OUTPUT, Ending, supervise
from dhbench.results.faults import Cause, Failure, Fault
from dhbench.suite.interface import Sizes

# The reply to one request: its lines, each split into words.
Answer = list[list[str]]

GARBLED = "it garbles the harness's replies"
# RLIM_INFINITY, as the warden reads it. ThreadSanitizer starts under no lesser limit.
_UNLIMITED = 2**64 - 1
_REPLIES = re.compile("[ -~\n]*")


@dataclass(frozen=True)
class Conversation:
    answers: list[Answer]
    # Why the request after the last answer got none. None if all were answered.
    fault: Fault | None
    ending: Ending


@dataclass(frozen=True)
class Program:
    path: Path
    toolchain: Toolchain
    sizes: Sizes | None
    timeout: float
    # The staged files, to tell their lines from a library's.
    files: frozenset[str]

    @property
    def sanitized(self) -> bool:
        return bool(sanitizers.sanitizers_of(self.toolchain))

    def ask(
        self, requests: Sequence[str], *, core: int = -1, guarded_heap: bool = False
    ) -> list[Answer]:
        """Raises Failure unless every request is answered."""
        conversation = self.converse(requests, core=core, guarded_heap=guarded_heap)
        if conversation.fault:
            raise Failure(conversation.fault)
        return conversation.answers

    def converse(
        self,
        requests: Sequence[str],
        *,
        core: int = -1,
        under: Sequence[str] = (),
        environment: Mapping[str, str] | None = None,
        guarded_heap: bool = False,
    ) -> Conversation:
        """`under` is a command, such as Valgrind, to run the program in."""
        opening = [f"sizes {' '.join(map(str, self.sizes.values()))}"] if self.sizes else []
        wrapped = bool(under or self.toolchain.runner)
        # Emulators and sanitisers reserve far more address space than they use.
        roomy = wrapped or self.sanitized
        environment = {**(sanitizers.ENVIRONMENT if self.sanitized else {}), **(environment or {})}
        report = None
        with cache.scratch() as folder:
            preloading = self._preload_heap(folder) if guarded_heap else []
            ending = supervise(
                harness.warden(),
                [*preloading, *under, *self.toolchain.runner, self.path],
                folder,
                seconds=self.timeout * (10 if wrapped else 1),
                requests="\n".join([*opening, *requests, ""]),
                core=core,
                memory=_UNLIMITED if roomy else MOST_MEMORY,
                environment=environment,
            )
            if self.sanitized and ending.status == sanitizers.FINDING_STATUS:
                report = sanitizers.read_report(folder, ending.output, self.path)
        *whole, rest = split_answers(ending.replies)
        if not _REPLIES.fullmatch(ending.replies):
            return Conversation([], Fault(cause=Cause.MISBEHAVES, reason=GARBLED), ending)
        answered = len(whole) == len(opening) + len(requests)
        fault = None
        if report:
            place = f" at {report.place}" if report.place else self._locate(report.addresses)
            fault = Fault(cause=Cause.MISBEHAVES, reason=report.finding + place, detail=report.text)
        elif not (answered and ending.succeeded):
            fault = self._diagnose(ending, rest)
        return Conversation(whole[len(opening) :], fault, ending)

    def _preload_heap(self, folder: Path) -> list[str]:
        """A command that does so for the program alone, and not for its warden or its emulator."""
        if sanitizers.replaces_malloc(self.toolchain):
            return []
        # By a relative name, since LD_PRELOAD would split the cache's at any space.
        (folder / "heap.so").symlink_to(harness.guarded_heap(self.toolchain))
        through = "QEMU_SET_ENV=" if self.toolchain.runner else ""
        return ["/usr/bin/env", f"{through}LD_PRELOAD=./heap.so"]

    def _diagnose(self, ending: Ending, rest: Answer) -> Fault:
        lines = {words[0]: words[1:] for words in reversed(rest)}
        printed = f"It printed:\n{ending.output[:2000]}" if ending.output.strip() else ""

        def fault(cause: Cause, reason: str, *, names_call: bool = False) -> Fault:
            return Fault(cause=cause, reason=reason, detail=printed, names_call=names_call)

        if "unsupported" in lines:
            return fault(Cause.CANNOT_RUN_HERE, " ".join(lines["unsupported"]))
        if "gave-up" in lines:
            why = " ".join(lines["gave-up"])
            return fault(Cause.HARNESS_GAVE_UP, f"the harness gave up: {why}")
        if "mismatch" in lines:
            return _mismatch(lines, [words[1:] for words in rest if words[0] == "buffer"])
        memory = ""
        if ending.peak_bytes > MOST_MEMORY // 2:
            memory = f" after taking {ending.peak_bytes // MIB} MiB (cap {MOST_MEMORY // MIB})"
        if ending.cap == "output":
            return fault(Cause.OUTPUT_CAP, f"printed more than {MOST_OUTPUT // MIB} MiB")
        if ending.cap == "time":
            return fault(Cause.TIME_CAP, f"no answer within {self.timeout:g} s{memory}")

        frames = [int(words[1]) for words in rest if words[0] == "frame"]
        base = elf.load_address(self.path) if frames else 0
        place = self._locate([base + frame for frame in frames])
        if "fault" in lines:
            return fault(Cause.MISBEHAVES, f"{' '.join(lines['fault'])}{place}")
        if ending.signal:
            cause = Cause.ILLEGAL_INSTRUCTION if ending.signal == signal.SIGILL else Cause.SIGNAL
            call = f" in {lines['signal'][1]}" if "signal" in lines else ""
            what = _signal_name(ending.signal)
            if "overflow" in lines:
                what = f"stack overflow (more than {int(lines['overflow'][0]) // MIB} MiB)"
            reason = f"{what}{call}{place}{memory}"
            return fault(cause, reason, names_call=bool(call))
        return fault(Cause.EXITED, f"exited early with status {ending.status}{memory}")

    def _locate(self, addresses: list[int]) -> str:
        """The innermost line of the implementation's own sources."""
        if not addresses:
            return ""
        command = [harness.binutil(self.toolchain, "addr2line"), "-i", "-e", str(self.path)]
        try:
            found = subprocess.check_output(
                command + list(map(hex, addresses)), text=True, errors="replace"
            )
        except (OSError, subprocess.CalledProcessError):
            return ""
        for file, line in re.findall(r"([^/\n]+):([1-9]\d*)", found):
            if file in self.files:
                return f" at {file}:{line}"
        return ""


def split_answers(replies: str) -> list[Answer]:
    """The answers, and last whatever followed the final "done"."""
    answers: list[Answer] = [[]]
    for line in replies.splitlines():
        if line == "done":
            answers.append([])
        elif words := line.split():
            answers[-1].append(words)
    return answers


def _signal_name(number: int) -> str:
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    return f"{name} ({(signal.strsignal(number) or 'unknown').lower()})"


def _mismatch(lines: dict[str, list[str]], buffers: list[list[str]]) -> Fault:
    """An honest exchange went wrong. The harness has said how, and shown its buffers."""
    how, shown = " ".join(lines["mismatch"]), [" ".join(words) for words in buffers]
    cause, reason = Cause.WRONG_ANSWER, f"{how}: {', '.join(shown)}"
    if "fault" in lines:
        cause = Cause.MISBEHAVES
        reason = f"{how}: {' '.join(lines['fault'])}, with {', '.join(shown)}"
    return Fault(cause=cause, reason=reason, detail="\n".join(shown))
