"""A linear axis for the charts that templates draw, whose plots are 1,000 units long."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def around(cls, low: float, high: float) -> "Scale":
        """With a margin, and never so fine that a difference of no importance fills the chart."""
        margin = max((high - low) * 0.06, high * 0.004, 0.01)
        return cls(max(low - margin, 0), high + margin)

    def __call__(self, value: float) -> int:
        return round(1000 * min(max((value - self.low) / (self.high - self.low), 0), 1))

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Round values, each as its place in per cent and its text."""
        rough = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        digits = max(-math.floor(math.log10(step)), 0)
        indices = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self(i * step) / 10, f"{i * step:,.{digits}f}") for i in indices]
