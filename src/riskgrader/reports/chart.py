"""The geometry of the small SVG plot of a wrong series."""

from dataclasses import dataclass

from riskgrader.results import Plot

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 440, 200, 76, 436, 26, 176


@dataclass(frozen=True)
class Chart:
    yours: str  # SVG path data.
    expected: str
    parts_x: float
    parts_y: float | None
    ticks: list[tuple[float, str]]


def chart(plot: Plot) -> Chart:
    values = [value for value in (*plot.yours, *plot.expected) if value is not None] or [0.0]
    margin = (max(values) - min(values)) * 0.08 or abs(values[0]) * 0.1 or 1
    low, high = min(values) - margin, max(values) + margin

    def x(position: int) -> float:
        return round(LEFT + 6 + (RIGHT - LEFT - 12) * position / max(len(plot.days) - 1, 1), 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low), 1)

    def path(series: list[float | None]) -> str:
        moves = ("M" if before is None else "L" for before in (None, *series))
        points = enumerate(zip(moves, series, strict=False))
        return "".join(f"{move}{x(at)} {y(value)}" for at, (move, value) in points if value is not None)

    levels = sorted({min(values), (min(values) + max(values)) / 2, max(values)})
    parting = plot.yours[plot.parts_at]
    ticks = [(y(level), f"{level:.4g}") for level in levels]
    return Chart(
        path(plot.yours), path(plot.expected), x(plot.parts_at), None if parting is None else y(parting), ticks
    )
