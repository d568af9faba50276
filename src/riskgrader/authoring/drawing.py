"""Runs code that draws, shows nothing, and keeps what was drawn."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from riskgrader.authoring.computing import as_plain
from riskgrader.runner.marks import Mark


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


def drawn_by(draw: Callable[[], object]) -> list[Mark]:
    """`draw` may return plotly figures that it does not show."""
    with own_figures() as shown:
        from matplotlib._pylab_helpers import Gcf

        from riskgrader.runner.child.marks import marks_on, marks_on_plotly, note_histograms

        note_histograms()
        made = draw()
        figures = [manager.canvas.figure for _, manager in sorted(Gcf.figs.items())]
        sent = [mark for figure in figures for _, mark, _ in marks_on(figure)]
        returned = (each for each in (made if isinstance(made, list) else [made]) if hasattr(each, "to_plotly_json"))
        for figure in {id(each): each for each in (*shown, *returned) if hasattr(each, "layout")}.values():
            sent += [mark for _, mark in marks_on_plotly(figure)]
    return list(filter(None, (Mark.read(as_plain(mark)) for mark in sent)))
