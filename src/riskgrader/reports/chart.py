"""The geometry of the small SVG plot of a wrong series. It is drawn for a phone, and scales up."""

import math
from dataclasses import dataclass

from riskgrader.model.results import Plot

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 280, 180, 50, 278, 24, 158
_MOST_TICKS = 5


@dataclass(frozen=True)
class Chart:
    yours: str  # SVG path data.
    expected: str
    gaps: str  # A line between the two on each day where they differ.
    parts_x: float
    ticks: list[tuple[float, str]]


def round_ticks(low: float, high: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, from below `low` to above `high`."""
    span = (high - low) or abs(low) / 10 or 1
    power = 10.0 ** math.floor(math.log10(span / _MOST_TICKS))
    steps = (multiple * power for multiple in (1, 2, 5, 10, 20))
    step = next(step for step in steps if math.ceil(high / step) - math.floor(low / step) <= _MOST_TICKS)
    first, last = math.floor(low / step), math.ceil(high / step)
    return [number * step for number in range(first, max(last, first + 1) + 1)]


def chart(plot: Plot) -> Chart:
    values = [value for value in (*plot.yours, *plot.expected) if value is not None] or [0.0]
    levels = round_ticks(min(values), max(values))

    def x(position: int) -> float:
        return round(LEFT + 4 + (RIGHT - LEFT - 8) * position / max(len(plot.days) - 1, 1), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - levels[0]) / (levels[-1] - levels[0]), 1)

    def path(series: list[float | None]) -> str:
        moves = ("M" if before is None else "L" for before in (None, *series))
        points = enumerate(zip(moves, series, strict=False))
        return "".join(f"{move}{x(at)} {y(value)}" for at, (move, value) in points if value is not None)

    pairs = enumerate(zip(plot.yours, plot.expected, strict=True))
    gaps = "".join(f"M{x(at)} {y(a)}V{y(b)}" for at, (a, b) in pairs if a is not None and b is not None and a != b)
    ticks = [(y(level), f"{level:.6g}") for level in levels]
    return Chart(path(plot.yours), path(plot.expected), gaps, x(plot.parts_at), ticks)
