"""Collects the series that are drawn with matplotlib or plotly. Only a figure that is saved is rendered."""

import io
import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from riskgrader.runner.child.encode import MOST_ROWS
from riskgrader.runner.child.marks import DRAWN_AT, Sent, marks_on, marks_on_plotly, note_histograms
from riskgrader.runner.child.sightings import Lines, calling_lines

_FEWEST_POINTS = 4
_MOST_POINTS = 1_000_000  # In one step.
_MOST_PICTURES = 200
_COLLECTED, _NUMBER = "_collected", "_figure_number"  # Attributes that we add.


class Trace(NamedTuple):
    """One series on a figure."""

    heights: Any
    legend: str
    title: str
    lines: Lines  # The student's code that drew it.


def traces_on(figure: Figure) -> Iterator[Trace]:
    for artist, legend, title in _artists_on(figure):
        yield from _traces_of(artist, legend, title)


def _artists_on(figure: Figure) -> Iterator[tuple[Any, str, str]]:
    """Each with its legend and its title."""
    for axes in figure.axes:
        title = f"{axes.get_title()} {axes.get_ylabel()}".strip()
        for artist in (*axes.lines, *axes.containers, *axes.collections):
            legend = str(getattr(artist, "get_label", str)() or "")
            yield artist, "" if legend.startswith("_") else legend, title  # As matplotlib names what has no label.


def _traces_of(artist: Any, legend: str, title: str) -> list[Trace]:
    return [Trace(heights, legend, title, getattr(artist, DRAWN_AT, [])) for heights in _series(_heights(artist))]


def _heights(artist: Any) -> Iterator[Any]:
    if hasattr(artist, "get_ydata"):
        yield artist.get_ydata(orig=False)
    elif isinstance(artist, LineCollection):
        yield from np.array([part[[0, -1], 1] for part in artist.get_segments() if len(part)]).T
    elif isinstance(artist, PolyCollection):
        for path in artist.get_paths()[:10]:  # `fill_between` goes out along one edge and back.
            outline = np.asarray(path.vertices)[:-1, 1]
            yield outline[1 : len(outline) // 2]
            yield outline[: len(outline) // 2 : -1]
    elif hasattr(artist, "get_offsets"):
        yield np.asarray(artist.get_offsets())[:, 1]
    else:
        yield getattr(artist, "datavalues", ())


def _series(drawn: Iterator[Any]) -> list[Any]:
    found: list[Any] = []
    for heights in drawn:
        with suppress(TypeError, ValueError):
            if _FEWEST_POINTS <= len(heights) <= MOST_ROWS:
                found.append(np.ma.filled(np.ma.array(heights, dtype=float, copy=True), np.nan).ravel())
    return found


class Canvas:
    """Follows every figure, whether it is shown, saved or closed. `on_drawn` gets what `Run.see` reads."""

    def __init__(self, on_drawn: Callable[[list[Any], Lines], object], wants_pictures: bool, uses_plotly: bool) -> None:
        self._on_drawn, self._pictures_left = on_drawn, _MOST_PICTURES if wants_pictures else 0
        self._to_picture: dict[Figure, None] = {}
        self._save = Figure.savefig
        self._figures: list[Figure] = []
        self._plotly_figures: list[tuple[Any, int, list[Lines], list[Any]]] = []
        self._numbers, self._points = itertools.count(), 0
        self._numbers_of_traces = itertools.count()
        self._on_mark: Callable[[Sent, Lines], object] | None = None
        self._marked: dict[int, object] = {}  # The artists whose marks have been reported.
        self._follow_matplotlib()
        if uses_plotly:
            with suppress(ImportError):
                self._follow_plotly()

    def report_marks(self, on_mark: Callable[[Sent, Lines], object]) -> None:
        note_histograms()
        self._on_mark = on_mark

    def finish_step(self, close: bool) -> None:
        self._collect()
        self._collect_plotly()
        if close and self._figures:
            plt.close("all")
        self._points = 0

    def take_pictures(self) -> list[tuple[int, bytes]]:
        """Of the figures that have changed since this was last asked, each after its number."""
        figures, self._to_picture, pictures = list(self._to_picture), {}, []
        for figure in [figure for figure in figures if figure.axes][: self._pictures_left]:
            with suppress(Exception):
                self._save(figure, file := io.BytesIO(), format="png", dpi=80, bbox_inches="tight")
                pictures.append((self._figures.index(figure), file.getvalue()))
                figure.stale, self._pictures_left = False, self._pictures_left - 1
        return pictures

    def _follow_matplotlib(self) -> None:
        original_init, original_clear, original_save = Figure.__init__, Figure.clear, Figure.savefig

        def track(figure: Figure, *args: Any, **kwargs: Any) -> None:
            original_init(figure, *args, **kwargs)
            self._figures.append(figure)

        def clear(figure: Figure, *args: Any, **kwargs: Any) -> None:
            self._collect()
            original_clear(figure, *args, **kwargs)
            setattr(figure, _NUMBER, next(self._numbers))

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
            *(
                (Axes, name, _noting_lines(name))
                for name in ("add_line", "add_collection", "add_container", "add_image")
            ),
        ]
        for owner, name, replacement in replacements:
            setattr(owner, name, replacement)

    def _follow_plotly(self) -> None:
        from plotly.basedatatypes import BaseFigure

        original_init, original_add = BaseFigure.__init__, BaseFigure.add_traces

        def track(figure: Any, *args: Any, **kwargs: Any) -> None:
            original_init(figure, *args, **kwargs)
            self._plotly_figures.append((figure, next(self._numbers), [calling_lines()] * len(figure.data), []))

        def add(figure: Any, *args: Any, **kwargs: Any) -> Any:
            added = original_add(figure, *args, **kwargs)
            for other, _, drawn_at, _ in self._plotly_figures:
                if other is figure:
                    drawn_at += [calling_lines()] * (len(figure.data) - len(drawn_at))
            return added

        BaseFigure.__init__, BaseFigure.add_traces = track, add
        BaseFigure.show = BaseFigure.write_image = _nothing  # An image would need a browser.

    def _collect(self) -> None:
        for figure in (figure for figure in self._figures if figure.stale):
            figure.stale, self._to_picture[figure] = False, None
            with suppress(Exception):  # An odd artist must not break the student's own `show`.
                for artist, legend, title in _artists_on(figure):
                    self._collect_artist(getattr(figure, _NUMBER), artist, legend, title)
                self._report_new(list(marks_on(figure)) if self._on_mark else [])

    def _collect_artist(self, figure: int, artist: Any, legend: str, title: str) -> None:
        """A script is read after each statement, so a line is often collected before it has its title."""
        if not hasattr(artist, _COLLECTED):
            numbers: list[int] = []
            setattr(artist, _COLLECTED, (numbers, legend, title))
            numbers += (self._report(figure, trace) for trace in _traces_of(artist, legend, title))
        numbers, old_legend, old_title = getattr(artist, _COLLECTED)
        # Words that replace others are for a later plot, which was meant to have a figure of its own.
        has_gained_words = (legend, title) != (old_legend, old_title) and old_legend in legend and old_title in title
        if has_gained_words:
            setattr(artist, _COLLECTED, (numbers, legend, title))
            for number in numbers:
                self._on_drawn([number, legend, title], [])

    def _collect_plotly(self) -> None:
        for figure, number, drawn_at, collected in self._plotly_figures:
            with suppress(Exception):
                for drawn, lines in list(zip(figure.data, drawn_at, strict=False))[len(collected) :]:
                    collected.append(drawn)
                    for heights in _series(iter([getattr(drawn, "y", None)])):
                        self._report(number, Trace(heights, drawn.name or "", figure.layout.title.text or "", lines))
                marks = marks_on_plotly(figure) if self._on_mark else ()
                self._report_new([(artist, mark, drawn_at[-1]) for artist, mark in marks])

    def _report_new(self, marks: list[tuple[object, Sent, Lines]]) -> None:
        for artist, mark, lines in marks:
            if self._on_mark and id(artist) not in self._marked:
                self._on_mark(mark, lines)
        self._marked |= {id(artist): artist for artist, _, _ in marks}

    def _report(self, figure: int, trace: Trace) -> int:
        """The trace's number."""
        self._points += len(trace.heights)
        number = next(self._numbers_of_traces)
        if self._points <= _MOST_POINTS:
            self._on_drawn([figure, trace.legend, trace.title, trace.heights, number], trace.lines)
        return number


def _noting_lines(method: str) -> Callable[..., Any]:
    original = getattr(Axes, method)

    def add(axes: Axes, artist: Any, *args: Any, **kwargs: Any) -> Any:
        setattr(artist, DRAWN_AT, calling_lines())
        return original(axes, artist, *args, **kwargs)

    return add


def _nothing(*_: Any, **__: Any) -> None:
    return None
