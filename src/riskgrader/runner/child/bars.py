"""Remembers the outline of a bar, which matplotlib would trace again for each one of a histogram."""

import functools
from typing import Any

from matplotlib.bezier import BezierSegment
from matplotlib.path import Path


class _RememberedSide(BezierSegment):
    """Every answer is the library's own."""

    def __init__(self, side: BezierSegment) -> None:
        super().__init__(side.control_points)
        self._extrema, self._ends = side.axis_aligned_extrema(), side([0, 1])

    def axis_aligned_extrema(self) -> Any:
        return self._extrema

    def __call__(self, t: Any) -> Any:
        return self._ends.copy() if isinstance(t, list) and t == [0, 1] else super().__call__(t)


def remember_bars() -> None:
    """Every bar is the one unit square, moved and stretched."""
    trace: Any = Path.iter_bezier
    square = Path.unit_rectangle()
    sides = [(_RememberedSide(side), code) for side, code in trace(square, simplify=False)]

    @functools.wraps(trace)
    def iter_bezier(path: Path, **options: Any) -> Any:
        return iter(sides) if path is square and options == {"simplify": False} else trace(path, **options)

    Path.iter_bezier = iter_bezier  # type: ignore[method-assign,assignment]
