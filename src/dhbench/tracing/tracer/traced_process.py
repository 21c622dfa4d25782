"""The traced program as a process: starting it, taking turns with it, and reading its memory."""

import contextlib
import functools
import os
import re
import resource
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

from dhbench.tracing.report import Location
from dhbench.tracing.tracer.pairing import Pairing
from dhbench.tracing.tracer.region import Command, Region

# More than any block has, and than the longest instruction after it.
_CODE_BYTES = 3200
_SHARED_WITHOUT_A_FILE = "/dev/zero (deleted)"


class EndedError(Exception):
    """The program has exited."""


class Mapping(NamedTuple):
    start: int
    end: int
    permissions: str
    offset: int
    # Empty for memory that is no file's.
    path: str


class TracedProcess:
    def __init__(self, command: list[str], region: Region, memory: int | None) -> None:
        self._region, self._pairing = region, Pairing()
        self.emulated = len(command) > 2
        # An emulator only reads the program's code, and runs a translation of it.
        self._code_permissions = "r--p" if self.emulated else "r-xp"
        self._line, theirs = socket.socketpair()
        environment = {
            **os.environ,
            "DHBENCH_TRACER": str(theirs.fileno()),
            "DHBENCH_REGION": str(region.descriptor),
            # Lazy binding saves all the vector registers at once, which is not modelled.
            "LD_BIND_NOW": "1",
        }
        passed = [theirs.fileno(), region.descriptor, int(command[-1])]
        self._process = subprocess.Popen(command, env=environment, pass_fds=passed)
        theirs.close()
        if memory:
            resource.prlimit(self._process.pid, resource.RLIMIT_AS, (memory, memory))
        self._folder = f"{Path(command[-2]).resolve().parent}/"
        # The process whose memory is open, and the descriptor.
        self._memory = 0, -1
        # Where code has been read from.
        self.mappings: list[Mapping] = []

    @property
    def in_a_fork(self) -> bool:
        """Whether the current call runs in a copy of the process, which ends with the call."""
        return bool(self._region.control.process != self._process.pid)

    def wait(self) -> None:
        """Waits until it is the tracer's turn."""
        if not self._line.recv(1):
            raise EndedError

    def order(self, command: Command) -> None:
        self._region.control.command = command
        if command is Command.SYSCALL:
            # It may be asking how many cores it has, and must take the path that it takes untraced.
            self._pairing.release(self._region.control.process)
        else:
            self._pairing.before_turn_of(self._region.control.process)
        self._line.send(b"\0")
        self.wait()

    def end(self) -> int:
        """Ends it, and gives its exit status, or minus the signal that ended it."""
        self._line.close()
        return self._process.wait()

    def read(self, address: int, length: int) -> bytes:
        return os.pread(self._open_memory(), length, address + self._shift)

    def write(self, address: int, data: bytes) -> None:
        os.pwrite(self._open_memory(), data, address + self._shift)

    def file_behind(self, descriptor: int) -> str:
        with contextlib.suppress(OSError):
            return str(self._proc(f"fd/{descriptor}").readlink())
        return ""

    def read_code(self, address: int) -> bytes:
        """Empty unless the code lies in a file's read-only pages, where it cannot change."""
        mapping = self.mapping_of(address)
        return self.read(address, min(_CODE_BYTES, mapping.end - address)) if mapping else b""

    def mapping_of(self, address: int) -> Mapping | None:
        if known := next((m for m in self.mappings if m.start <= address < m.end), None):
            return known
        for mapping in self.maps():
            if (
                mapping.start <= address < mapping.end
                and mapping.permissions == self._code_permissions
            ):
                self.mappings += [mapping] * bool(mapping.path)
                return mapping if mapping.path else None
        return None

    def location(self, address: int) -> Location:
        if mapping := self.mapping_of(address):
            return mapping.path, address - mapping.start + mapping.offset
        return "", address

    def maps(self) -> list[Mapping]:
        """All its memory as it is now. Files beside the program go by their bare names."""
        return self._maps(self._shift)

    def shares_a_file(self) -> bool:
        """Whether a byte that it stores could come back by another address, or by `read`."""
        shared = {m.path for m in self.maps() if re.fullmatch(".w.s", m.permissions)}
        return bool(shared - {self._region_name, _SHARED_WITHOUT_A_FILE})

    @functools.cached_property
    def _region_name(self) -> str:
        return str(Path(f"/proc/self/fd/{self._region.descriptor}").readlink())

    @functools.cached_property
    def _shift(self) -> int:
        """How much higher than the program's own addresses an emulator keeps its memory."""
        region = next(each for each in self._maps(0) if each.path == self._region_name)
        return int(region.start - self._region.control.base)

    def _maps(self, shift: int) -> list[Mapping]:
        found = []
        for line in self._proc("maps").read_text(errors="surrogateescape").splitlines():
            span, permissions, offset, _, _, *path = line.split(maxsplit=5)
            start, end = (int(each, 16) - shift for each in span.split("-"))
            name = "".join(path).removeprefix(self._folder)
            found.append(Mapping(start, end, permissions, int(offset, 16), name))
        return found

    def _open_memory(self) -> int:
        process, descriptor = self._memory
        if process != self._region.control.process:
            if process:
                os.close(descriptor)
            self._memory = self._region.control.process, os.open(self._proc("mem"), os.O_RDWR)
        return self._memory[1]

    def _proc(self, name: str) -> Path:
        return Path(f"/proc/{self._region.control.process}/{name}")
