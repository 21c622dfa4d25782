"""Run an x86-64 program one instruction at a time, which works where Valgrind does not.

    python single_step.py COUNTS.json PROGRAM [ARGUMENT]...

Writes how often each address ran, measured from the start of the program's file in memory.
"""

import ctypes
import json
import os
import signal
import sys
from collections import Counter
from pathlib import Path

TRACE_ME, PEEK_USER, SINGLE_STEP = 0, 3, 9
INSTRUCTION_POINTER = 128  # its offset in struct user


def main(report: str, *command: str) -> int:
    ptrace = ctypes.CDLL(None).ptrace
    ptrace.argtypes, ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long
    if (child := os.fork()) == 0:
        ptrace(TRACE_ME, 0, 0, 0)
        os.execv(command[0], command)

    _, status = os.waitpid(child, 0)
    start = int(Path(f"/proc/{child}/maps").read_text().partition("-")[0], 16)
    counts: Counter[int] = Counter()
    while os.WIFSTOPPED(status):
        counts[ptrace(PEEK_USER, child, INSTRUCTION_POINTER, 0) - start] += 1
        pending = os.WSTOPSIG(status)
        ptrace(SINGLE_STEP, child, 0, 0 if pending == signal.SIGTRAP else pending)
        _, status = os.waitpid(child, 0)
    Path(report).write_text(json.dumps(list(counts.items())))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
