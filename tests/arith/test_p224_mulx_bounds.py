"""A worst-case proof that the lifts in arith/p224/p224_mulx.S keep every stored value in range.

A value is a sum of multiples of unknowns, each with its own range in units of p, so that a term
which is taken away twice, as in S - (slope^2 - 2S), is not counted as two independent ones.
"""

import re
from collections import Counter

import pytest

from cbuild import ROOT

SOURCE = (ROOT / "arith/p224/p224_mulx.S").read_text()
# Factors below 128p move a reduced product by less than this.
SLACK = 0.001


def unknown(low, high):
    return Counter({(object(), low, high): 1})


def difference(a, b):
    result = Counter(a)
    result.subtract(b)
    return result


def span(value):
    ends = [sorted([times * low, times * high]) for (_, low, high), times in value.items()]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def stored_spans(source, kernel):
    """The range of each element that the kernel stores, by name."""
    body = source[source.index(f"KERNEL({kernel})") : source.index(f"END({kernel})")]
    memory = {name: unknown(0, 64) for name in ("PX", "PY")}
    for line in re.sub(r"/\*.*?\*/|1:", "", body).splitlines():
        stored = None
        match line.replace(",", " ").split():
            case ["product", _, _, *lift] | ["square", _, *lift] as words:
                k = int(lift[0]) if lift else {"product": 1, "square": 2}[words[0]]
                value = unknown(k - 1, k + 1 + SLACK)
            case ["reduce", lift]:
                value = unknown(int(lift) - 1 - SLACK, int(lift) + 1 + SLACK)
            case ["minus", name]:
                value = difference(value, memory[name])
            case ["plus_half_of_sum", name]:
                (low, high), other = span(value), span(memory[name])
                value = unknown((3 * low + other[0]) / 2, (3 * high + other[1] + 1) / 2)
            case ["store", name] if name != "HIGH":
                stored = value
            case ["store_taken_from", name, other]:
                stored = difference(memory[other], value)
        if stored:
            memory[name] = stored
            yield name, span(stored)


def in_range(source, kernel):
    spans = list(stored_spans(source, kernel))
    assert {"X", "Y", "Z"} <= {name for name, _ in spans}
    limits = {"X": 64, "Y": 64, "Z": 64}
    return all(low >= 0 and high <= limits.get(name, 128) for name, (low, high) in spans)


@pytest.mark.parametrize("kernel", ["p224_double_run", "p224_add_affine"])
def test_no_difference_goes_negative(kernel):
    assert in_range(SOURCE, kernel)


@pytest.mark.parametrize(
    ("kernel", "right", "wrong"),
    [
        ("p224_double_run", "SLOPE, 22", "SLOPE, 20"),
        ("p224_double_run", "X, YY, 9", "X, YY, 8"),
        ("p224_add_affine", "QX, ZZ, 65", "QX, ZZ, 64"),
        ("p224_add_affine", "RISE, 28", "RISE, 26"),
    ],
)
def test_the_proof_fails_with_a_smaller_lift(kernel, right, wrong):
    assert not in_range(SOURCE.replace(right, wrong), kernel)
