"""Reads every line, level, histogram and image off a figure, with its places along the other axis."""

import functools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection, QuadMesh
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

from riskgrader.runner.child.encode import MOST_ROWS
from riskgrader.runner.child.sightings import calling_lines

Sent = list[Any]  # What `Mark.read` takes.
DRAWN_AT = "_drawn_at"  # An attribute that we add to each artist.

_SAMPLES = "_samples"
_MOST_OF_A_SAMPLE = 4001
_MOST_LEVELS = 10  # More short lines than this are the stems of a plot.
_FEWEST_BINS = 8


@functools.cache
def note_histograms() -> None:
    """Bars depend on the bins, so the data behind them is kept."""
    original = Axes.hist

    @functools.wraps(original)
    def hist(axes: Axes, x: Any, *args: Any, **options: Any) -> Any:
        drawn = original(axes, x, *args, **options)
        if options.get("weights") is None and np.ndim(drawn[0]) == 1:
            vars(axes).setdefault(_SAMPLES, []).append((np.array(x), drawn[2], calling_lines()))
        return drawn

    Axes.hist = hist  # type: ignore[method-assign,assignment]


def marks_on(figure: Figure) -> Iterator[tuple[object, Sent, Any]]:
    """Each with its artist, and the lines of code that drew it."""
    for axes in (axes for axes in figure.axes if axes.get_label() != "<colorbar>"):
        samples = getattr(axes, _SAMPLES, [])
        for data, bars, lines in samples:
            yield from ((bars, mark, lines) for mark in _sample(data))
        bars_of_samples = [bars for _, bars, _ in samples]
        for artist in (*axes.lines, *axes.containers, *axes.collections, *axes.images):
            if any(artist is bars for bars in bars_of_samples):
                continue
            legend = str(getattr(artist, "get_label", str)() or "")
            with suppress(TypeError, ValueError):
                for mark in _marks_of(artist):
                    yield artist, [*mark[:3], "" if legend.startswith("_") else legend], getattr(artist, DRAWN_AT, [])


def _marks_of(artist: Any) -> Iterator[Sent]:
    if hasattr(artist, "get_ydata"):
        is_joined = artist.get_linestyle() not in ("None", "", " ")
        yield from _line(artist.get_ydata(orig=False), artist.get_xdata(orig=False), is_joined)
    elif isinstance(artist, LineCollection):
        segments = [part for part in artist.get_segments() if len(part)]
        if len(segments) <= _MOST_LEVELS:
            yield from (mark for part in segments for mark in _line(part[:, 1], part[:, 0], is_joined=True))
        else:
            yield from _line([part[-1, 1] for part in segments], [part[-1, 0] for part in segments], is_joined=False)
    elif isinstance(artist, PathCollection):
        places, values = np.asarray(artist.get_offsets()).T
        yield from _line(values, places, is_joined=False)
    elif isinstance(artist, PolyCollection):
        yield from _edges_of_areas(artist)
    elif isinstance(artist, BarContainer):
        yield from _bars(artist.datavalues, [bar.get_x() + bar.get_width() / 2 for bar in artist.patches])
    elif isinstance(artist, QuadMesh) or hasattr(artist, "get_extent"):
        yield from _mark("image", np.ma.ravel(artist.get_array()), None)


def _edges_of_areas(areas: PolyCollection) -> Iterator[Sent]:
    """`fill_between` draws a series as the top or the bottom of an area."""
    places, values = np.concatenate([np.asarray(path.vertices) for path in areas.get_paths()]).T
    heights = pd.Series(values).groupby(places)
    for edge in (heights.min(), heights.max()):
        yield from (["area", *mark[1:]] for mark in _mark("curve", edge, edge.index))


def marks_on_plotly(figure: Any) -> Iterator[tuple[object, Sent]]:
    for trace in figure.data:
        x, y, z = (getattr(trace, axis, None) for axis in "xyz")
        with suppress(TypeError, ValueError):
            if trace.type == "histogram":
                marks = _sample(x if y is None else y)
            elif z is not None:
                marks = _mark("image", np.ravel(z), None)
            else:
                marks = _bars(y, x) if trace.type == "bar" else _line(y, x, trace.mode != "markers")
            yield from ((trace, [*mark[:3], trace.name or ""]) for mark in marks)
    for shape in (shape for shape in figure.layout.shapes if shape.type == "line"):
        with suppress(TypeError, ValueError):
            yield from ((shape, mark) for mark in _line([shape.y0, shape.y1], [shape.x0, shape.x1], is_joined=True))


def _line(values: Any, places: Any, is_joined: bool) -> Iterator[Sent]:
    for _, y, x, _ in _mark("curve", values, places):
        constant = next((each[:1] for each in (y, x) if len(each) > 1 and not np.ptp(each)), None)
        if is_joined and constant is not None:
            yield ["level", constant, constant, ""]
        else:
            yield ["curve" if is_joined and len(y) > 1 else "points", y, x, ""]


def _bars(values: Any, places: Any) -> Iterator[Sent]:
    for _, y, x, _ in _mark("points", values, places):
        gaps = np.diff(x)
        are_bins = len(x) >= _FEWEST_BINS and np.allclose(gaps, gaps[0]) and (y >= 0).all() and y.any()
        is_counted_off = len(x) > 1 and gaps[0] == 1
        yield ["histogram" if are_bins and not is_counted_off else "points", y, x, ""]


def _sample(data: Any) -> Iterator[Sent]:
    values = np.asarray(data, float).ravel()
    values = np.sort(values[np.isfinite(values)])
    if len(values) > _MOST_OF_A_SAMPLE:
        values = np.quantile(values, np.linspace(0, 1, _MOST_OF_A_SAMPLE))
    yield from _mark("sample", values, None)


def _mark(kind: str, values: Any, places: Any) -> Iterator[Sent]:
    y: Any = np.ma.filled(np.ma.array(values, dtype=float), np.nan).ravel()
    is_numeric = places is not None and np.asarray(places).dtype.kind in "iuf"
    x = np.asarray(places, float).ravel() if is_numeric else np.arange(len(y), dtype=float)
    is_drawn = np.isfinite(y + x)
    if 0 < is_drawn.sum() <= MOST_ROWS:
        yield [kind, y[is_drawn], x[is_drawn], ""]
