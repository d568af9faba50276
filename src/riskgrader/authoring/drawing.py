"""Runs code that draws, shows nothing, and keeps what was drawn."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any
from unittest.mock import patch

from riskgrader.authoring.computing import as_plain
from riskgrader.runner.marks import Mark

_SUIT_AN_OUTLINE = {
    "bins",
    "range",
    "density",
    "histtype",
    "align",
    "orientation",
    "color",
    "edgecolor",
    "alpha",
    "label",
}


@contextmanager
def own_figures() -> Iterator[list[Any]]:
    """Those of a notebook that is running the kit are left alone. The list gets the plotly figures that are shown."""
    import matplotlib

    if "matplotlib.pyplot" not in sys.modules:
        matplotlib.use("agg")
    import matplotlib.pyplot as plt
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.figure import Figure

    theirs, shown = Gcf.figs.copy(), list[Any]()
    Gcf.figs.clear()
    try:
        with ExitStack() as patches:
            for name in ("show", "close"):
                patches.enter_context(patch.object(plt, name, lambda *_, **__: plt.figure()))
            for name in ("show", "savefig", "tight_layout"):
                patches.enter_context(patch.object(Figure, name, lambda *_, **__: None))
            patches.enter_context(patch.object(plt, "savefig", lambda *_, **__: None))
            if plotly := sys.modules.get("plotly.basedatatypes"):
                patches.enter_context(patch.object(plotly.BaseFigure, "show", lambda it, *_, **__: shown.append(it)))
            yield shown
    finally:
        plt.close("all")
        Gcf.figs.update(theirs)


@contextmanager
def _histograms_in_outline() -> Iterator[None]:
    """A histogram is judged by its data, and one outline is drawn five times as fast as its bars."""
    from matplotlib.axes import Axes

    with_bars = Axes.hist

    def hist(axes: Axes, x: Any, *args: Any, **options: Any) -> Any:
        given = {name for name, value in options.items() if value is not None and value is not False}
        if getattr(x, "ndim", None) == 1 and len(args) <= 1 and given <= _SUIT_AN_OUTLINE:
            options["histtype"] = "step"
        return with_bars(axes, x, *args, **options)

    with patch.object(Axes, "hist", hist):
        yield


def drawn_by(draw: Callable[[], object], uses_bars: bool = True) -> list[Mark]:
    """`draw` may return plotly figures that it does not show. `uses_bars` is whether it may use a histogram's."""
    with own_figures() as shown:
        from matplotlib._pylab_helpers import Gcf

        from riskgrader.runner.child.marks import marks_on, marks_on_plotly, note_histograms

        note_histograms()
        with nullcontext() if uses_bars else _histograms_in_outline():
            made = draw()
        figures = [manager.canvas.figure for _, manager in sorted(Gcf.figs.items())]
        sent = [mark for figure in figures for _, mark, _ in marks_on(figure)]
        returned = (each for each in (made if isinstance(made, list) else [made]) if hasattr(each, "to_plotly_json"))
        for figure in {id(each): each for each in (*shown, *returned) if hasattr(each, "layout")}.values():
            sent += [mark for _, mark in marks_on_plotly(figure)]
    return list(filter(None, (Mark.read(as_plain(mark)) for mark in sent)))
