"""Collects the data drawn on matplotlib figures. Only a figure that is saved is rendered."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from riskgrader.runner.child.encode import MOST_ROWS

_FEWEST_POINTS = 4
_MOST_POINTS = 1_000_000
_MOST_PICTURES = 200


def series_on(figure: Figure) -> list[Any]:
    found: list[Any] = []
    for heights in _heights(figure):
        with suppress(TypeError, ValueError):
            if _FEWEST_POINTS <= len(heights) <= MOST_ROWS:
                found.append(np.ma.filled(np.ma.array(heights, dtype=float, copy=True), np.nan).ravel())
    return found


def _heights(figure: Figure) -> Iterator[Any]:
    for axes in figure.axes:
        yield from (line.get_ydata(orig=False) for line in axes.lines)
        yield from (getattr(bars, "datavalues", ()) for bars in axes.containers)
        for collection in axes.collections:
            if isinstance(collection, LineCollection):
                ends = np.array([part[[0, -1], 1] for part in collection.get_segments() if len(part)])
                yield from ends.T
            elif isinstance(collection, PolyCollection):
                for path in collection.get_paths()[:10]:  # `fill_between` goes out along one edge and back.
                    outline = np.asarray(path.vertices)[:-1, 1]
                    yield outline[1 : len(outline) // 2]
                    yield outline[: len(outline) // 2 : -1]
            else:
                yield np.asarray(collection.get_offsets())[:, 1]


class Canvas:
    """Follows every figure, whether it is shown, saved or closed."""

    def __init__(self, on_figure: Callable[[list[Any]], object], wants_pictures: bool) -> None:
        self._on_figure, self._pictures_left = on_figure, _MOST_PICTURES * wants_pictures
        self._to_picture: dict[Figure, None] = {}
        self._save = Figure.savefig
        self._figures: list[Figure] = []
        self._collected: list[list[Any]] = []
        original_init, original_clear, original_save = Figure.__init__, Figure.clear, Figure.savefig

        def track(figure: Figure, *args: Any, **kwargs: Any) -> None:
            original_init(figure, *args, **kwargs)
            self._figures.append(figure)

        def clear(figure: Figure, *args: Any, **kwargs: Any) -> None:
            self._collect()
            original_clear(figure, *args, **kwargs)

        def show(*_: Any, **__: Any) -> None:
            self._collect()
            plt.close("all")

        def keep(*_: Any, **__: Any) -> None:
            self._collect()

        def save(figure: Figure, *args: Any, **kwargs: Any) -> None:
            self._collect()  # Drawing marks the figure as unchanged.
            original_save(figure, *args, **kwargs)

        replacements = [
            *((Figure, "__init__", track), (Figure, "clear", clear), (plt, "show", show), (plt, "pause", keep)),
            *((Figure, name, _nothing) for name in ("show", "tight_layout")),
            *((matplotlib, "use", _nothing), (plt, "draw", keep), (Figure, "savefig", save)),
        ]
        for owner, name, replacement in replacements:
            setattr(owner, name, replacement)

    def finish_step(self, close: bool) -> None:
        self._collect()
        if close and self._figures:
            plt.close("all")
        self._collected = []

    def take_pictures(self) -> list[tuple[int, bytes]]:
        """Of the figures that have changed since this was last asked, each after its number."""
        figures, self._to_picture, pictures = list(self._to_picture), {}, []
        for figure in [figure for figure in figures if figure.axes][: self._pictures_left]:
            with suppress(Exception):
                self._save(figure, file := io.BytesIO(), format="png", dpi=80, bbox_inches="tight")
                pictures.append((self._figures.index(figure), file.getvalue()))
                figure.stale, self._pictures_left = False, self._pictures_left - 1
        return pictures

    def _collect(self) -> None:
        for figure in (figure for figure in self._figures if figure.stale):
            figure.stale, self._to_picture[figure] = False, None
            if sum(len(line) for lines in self._collected for line in lines) < _MOST_POINTS:
                with suppress(Exception):  # An odd artist must not break the student's own `show`.
                    self._collected.append(series_on(figure))
                    self._on_figure(self._collected[-1])


def _nothing(*_: Any, **__: Any) -> None:
    return None
