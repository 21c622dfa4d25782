"""Running compilers and implementations under measure/warden.c, within stated caps."""

import contextlib
import errno
import functools
import os
import re
import selectors
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dhbench.host import shortage
from dhbench.host.environment import for_builds, for_guests

MIB = 1 << 20
MOST_MEMORY = 2048 * MIB
MOST_OUTPUT = 64 * MIB
MOST_FILE = 256 * MIB
_KEPT_OUTPUT = 16384
_POLL_SECONDS = 0.5
# What an administrator, a batch system or the kernel's out-of-memory killer sends.
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)

# Set on Ctrl-C. Every supervised process is then ended, and its caller gets Interrupted.
interrupted = threading.Event()
# A child briefly holds all our open files, and a program that is open for writing cannot start.
_starting = threading.Lock()


class Interrupted(Exception):  # noqa: N818 - not an error
    pass


@dataclass(frozen=True)
class Ending:
    status: int
    signal: int
    peak_bytes: int
    # The cap at which it was stopped, if any.
    cap: Literal["time", "output"] | None
    # The start of its standard output and error, together.
    output: str
    replies: str

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and self.signal == 0 and self.cap is None


def supervise(
    warden: Path,
    command: Sequence[str | Path],
    folder: Path,
    *,
    seconds: float,
    requests: str | None = None,
    core: int = -1,
    memory: int = MOST_MEMORY,
    environment: Mapping[str, str] | None = None,
) -> Ending:
    """With requests, the command is a harness, and `seconds` is the longest between two replies.

    Raises OSError where the machine is at fault, so that the code is never blamed for it.
    """
    stated = for_builds() if requests is None else for_guests()
    setting = {**stated, "TMPDIR": str(folder), **(environment or {})}
    attempt = functools.partial(
        _attempt, warden, command, folder, seconds, requests, core, memory, setting
    )
    ending = attempt()
    if ending.signal in _FROM_OUTSIDE and ending.cap is None:
        # Only code that is killed twice running is taken to have brought it on itself.
        ending = attempt()
    shortage.require_room(folder)
    if not ending.succeeded:
        shortage.blame_the_system(
            ending.output, ending.signal, folder, file_cap=MOST_FILE, memory_cap=memory
        )
    if requests is not None and not ending.succeeded:
        _check_the_machine(command, ending)
    return ending


def copy_program(program: Path, copy: Path) -> Path:
    """For a copy that is about to be run, while other threads start processes."""
    with _starting:
        shutil.copy(program, copy)
    return copy


def _check_the_machine(command: Sequence[str | Path], ending: Ending) -> None:
    if found := re.search("^machine-fault (.*)", ending.replies, re.MULTILINE):
        raise OSError(found[1])
    # An emulator or Valgrind starts whether or not the program is there.
    if isinstance(program := command[-1], Path) and not program.exists():
        raise _cannot_start(program, errno.ENOENT)


def _cannot_start(program: str | Path, cause: int) -> OSError:
    advice = {
        errno.ENOENT: "If it was deleted during the run, the same command builds it again",
        errno.EACCES: "If its file system is mounted noexec, set DHBENCH_CACHE to another",
    }.get(cause, "The same command will go on from here")
    return OSError(cause, f"cannot be started: {os.strerror(cause)}. {advice}", str(program))


def _attempt(
    warden: Path,
    command: Sequence[str | Path],
    folder: Path,
    seconds: float,
    requests: str | None,
    core: int,
    memory: int,
    environment: Mapping[str, str],
) -> Ending:
    if interrupted.is_set():
        raise Interrupted
    with contextlib.ExitStack() as stack:
        lifeline, far_end = map(stack.enter_context, socket.socketpair())
        output, replies = _Pipe(stack, _KEPT_OUTPUT), _Pipe(stack, MOST_OUTPUT)
        # Requests may hold a user's secret key, so they stay off the disk.
        standard_input = stack.enter_context(os.fdopen(os.memfd_create("requests"), "wb"))
        standard_input.write((requests or "").encode())
        standard_input.seek(0)

        limits = [far_end.fileno(), core, memory, MOST_FILE]
        reply_argument = [] if requests is None else [replies.writer.fileno()]
        with _starting:
            process = subprocess.Popen(
                [str(word) for word in (warden, *limits, *command, *reply_argument)],
                cwd=folder,
                env=environment,
                stdin=standard_input,
                stdout=output.writer,
                stderr=output.writer,
                pass_fds=[far_end.fileno(), *reply_argument],
                start_new_session=True,
            )
        for ours_no_longer in (far_end, output.writer, replies.writer):
            ours_no_longer.close()
        try:
            cap = _follow(output, replies, lifeline, seconds)
        finally:
            with contextlib.suppress(OSError):
                lifeline.shutdown(socket.SHUT_WR)
            process.wait()
        for pipe in (output, replies):
            pipe.drain()
        report = lifeline.recv(256).split()
    # A compiler or a build command that cannot be found is the fault of whoever named it.
    if report[:1] == [b"fork"] or (report[:1] == [b"exec"] and requests is not None):
        raise _cannot_start(command[0], int(report[1]))
    # With no report, the warden itself was killed.
    status, killer, peak_kib = map(int, report[-3:]) if len(report) > 2 else (0, signal.SIGKILL, 0)
    return Ending(status, killer, peak_kib * 1024, cap, output.text(), replies.text())


class _Pipe:
    def __init__(self, stack: contextlib.ExitStack, keep: int) -> None:
        reading, writing = os.pipe()
        os.set_blocking(reading, False)
        self.reader = stack.enter_context(os.fdopen(reading, "rb", buffering=0))
        self.writer = stack.enter_context(os.fdopen(writing, "wb", buffering=0))
        self.total = 0
        self._keep = keep
        self._kept = bytearray()

    def read(self) -> bool:
        """False when there is nothing more for now."""
        chunk = self.reader.read(1 << 16) or b""
        self.total += len(chunk)
        self._kept += chunk[: self._keep - len(self._kept)]
        return bool(chunk)

    def drain(self) -> None:
        while self.total <= MOST_OUTPUT and self.read():
            pass

    def text(self) -> str:
        return self._kept.decode(errors="replace")


def _follow(
    output: _Pipe, replies: _Pipe, lifeline: socket.socket, seconds: float
) -> Literal["time", "output"] | None:
    left, then = seconds, time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(lifeline, selectors.EVENT_READ)
        for pipe in (output, replies):
            selector.register(pipe.reader, selectors.EVENT_READ, pipe)
        while True:
            ready = selector.select(timeout=_POLL_SECONDS)
            # A longer wait means that the machine was paused, and the program with it.
            now = time.monotonic()
            left, then = left - min(now - then, 2 * _POLL_SECONDS), now
            for key, _ in ready:
                if key.data is None:
                    return None
                if not key.data.read():
                    selector.unregister(key.fileobj)
                elif key.data is replies:
                    left = seconds
            if interrupted.is_set():
                raise Interrupted
            if output.total + replies.total > MOST_OUTPUT:
                return "output"
            if left < 0:
                return "time"
