"""Search for a quicker order of the Kummer step, by simulated annealing against a model of Zen 3.

    python tools/tune_kummer_order.py --seconds 1200 && python tools/generate.py gen_kummer_avx2

The model runs about a tenth faster than the processor, so time the result before keeping it.
"""

import argparse
import math
import random
import re
import textwrap
import time
from collections import Counter, defaultdict

from fma_program import Value
from gen_kummer_avx2 import FLIP, ORDER, ROWS, STATE, allocate, arrange, read_order
from kummer_step import ladder_step

# Latency and kind of pipe, by the start of a mnemonic. Shuffles include the bypass delay.
COSTS = {
    "vfmadd": (4, "multiply"),
    "vmul": (3, "multiply"),
    "vblend": (1, "multiply"),
    "vadd": (3, "add"),
    "vsub": (3, "add"),
    "vpermil": (3, "shuffle"),
    "vperm2": (4, "shuffle"),
}
DISPATCH_WIDTH, WINDOW, LOAD_LATENCY, PIPES_OF_A_KIND = 6, 40, 5, 2
TEMPERATURE = 0.25


class Core:
    """Issues each instruction as early as it can. Loads compete with arithmetic."""

    def __init__(self) -> None:
        self.now = self.dispatched = 0
        self.waiting: list[int] = []
        self.ready: dict[str, int] = defaultdict(int)
        self.busy: Counter[tuple[int, str]] = Counter()

    def issue(self, cycle: int, pipe: str) -> int:
        # 3.2 a cycle is what a mix of additions and fused operations sustains.
        while (
            self.busy[cycle, "any"] >= 3 + (cycle % 5 == 0)
            or self.busy[cycle, pipe] >= PIPES_OF_A_KIND
        ):
            cycle += 1
        self.busy.update([(cycle, "any"), (cycle, pipe)])
        return cycle

    def read(self, place: str) -> int:
        if place.startswith("%"):
            return self.ready[place]
        return self.issue(max(self.now, self.ready[place]) + LOAD_LATENCY, "load") + 1

    def run(self, line: str) -> None:
        while self.dispatched == DISPATCH_WIDTH or len(self.waiting) >= WINDOW:
            self.now, self.dispatched = self.now + 1, 0
            self.waiting = [cycle for cycle in self.waiting if cycle >= self.now]
        self.dispatched += 1
        mnemonic, *sources, target = (w for w in re.split(",? ", line) if not w.startswith("$"))
        if mnemonic.startswith("vfmadd"):
            sources.append(target)
        cycle = max(map(self.read, sources))
        if mnemonic != "vmovapd":
            latency, pipe = next(cost for name, cost in COSTS.items() if mnemonic.startswith(name))
            self.waiting.append(self.issue(max(cycle, self.now), pipe))
            cycle = self.waiting[-1] + latency
        self.ready[target] = cycle


def score(lines: list[str]) -> float:
    """Modelled cycles a step, plus small charges that favour short code with few loads."""
    core, ends = Core(), []
    for _ in range(3):
        for line in lines:
            core.run(line)
        ends.append(sum(core.ready[register] for register in STATE) / len(STATE))
    return (ends[2] - ends[0]) / 2 + sum(0.14 if "(" in line else 0.02 for line in lines)


def moved(order: list[Value], rng: random.Random) -> list[Value]:
    """Move one operation earlier or later, taking along those that must stay on its far side."""
    direction = rng.choice((1, -1))
    order, start = order[::direction], rng.randrange(len(order))
    end = start + 1 + rng.randint(1, 2 ** rng.randint(1, 5))
    carried, passed = [order[start]], list[Value]()
    for value in order[start + 1 : end]:
        tied = any(value in other.operands or other in value.operands for other in carried)
        (carried if tied else passed).append(value)
    return (order[:start] + passed + carried + order[end:])[::direction]


def main() -> None:
    parser = argparse.ArgumentParser(description="Search for a quicker order of the Kummer step.")
    parser.add_argument("--seconds", type=float, default=1200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--afresh", action="store_true", help="start from the order as written")
    options = parser.parse_args()

    program, results = ladder_step(STATE, ROWS[6:], FLIP)
    best = order = program.values if options.afresh else arrange(program.values, read_order())
    first = lowest = current = score(allocate(order, results).lines())
    rng, end = random.Random(options.seed), time.monotonic() + options.seconds
    while (left := (end - time.monotonic()) / options.seconds) > 0:
        candidate = moved(order, rng)
        cost = score(allocate(candidate, results).lines())
        if cost - current <= -TEMPERATURE * left * math.log(1 - rng.random()):
            order, current = candidate, cost
            if cost < lowest:
                best, lowest = candidate, cost

    comments = [line for line in ORDER.read_text().splitlines() if line.startswith("#")]
    indices = " ".join(str(program.values.index(value)) for value in best)
    ORDER.write_text("\n".join([*comments, *textwrap.wrap(indices, 100), ""]))
    print(f"score {first:.1f} before, {lowest:.1f} after; wrote {ORDER.name}")


if __name__ == "__main__":
    main()
