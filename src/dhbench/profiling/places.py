"""From a trace's count of each instruction to functions and source lines."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from dhbench.harness.program import Program
from dhbench.profiling.executed import Executed
from dhbench.tracing.report import Located, Stretch
from dhbench.tracing.symbols import Frame, own_frame, symbolise


def describe(
    operations: Mapping[str, Iterable[Stretch]], program: Program
) -> dict[str, list[Executed]]:
    """For each operation, each of its instructions once, in the order of addresses.

    They are looked up together, since reading the debugging data is most of the work.
    """
    counts = {name: _counts(stretches) for name, stretches in operations.items()}
    frames = symbolise((at for each in counts.values() for at, _ in each), program.path)
    return {
        name: [
            _executed(bytes.fromhex(code), count, frames[location], program)
            for (location, code), count in sorted(each.items())
        ]
        for name, each in counts.items()
    }


def _counts(stretches: Iterable[Stretch]) -> Counter[Located]:
    counts: Counter[Located] = Counter()
    for (path, offset), words, runs in stretches:
        for word in words.split():
            counts[(path, offset), word] += runs
            offset += len(word) // 2
    return counts


def _executed(code: bytes, count: int, frames: Sequence[Frame], program: Program) -> Executed:
    written = own_frame(frames, program.files)
    module, _, address = written.address.rpartition("+")
    return Executed(
        module=module,
        address=int(address, 16),
        architecture=program.toolchain.architecture,
        code=code,
        count=count,
        function=written.function or module,
        outer_function=frames[-1].function or module,
        file=written.file,
        line=written.line,
    )
