"""Students' code as highlighted, numbered lines."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from riskgrader.model.results import Result, TaskResult
from riskgrader.reports.text import printable

_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
_LONGEST_HIGHLIGHTED = 100_000  # Characters. Pygments may search to the end again from every bracket.


class Line(NamedTuple):
    number: int | None
    html: Markup
    heading: str = ""  # What comes between it and the line before.
    is_faulty: bool = False
    anchor: str = ""  # Its id in the listing of the whole file.


@lru_cache(maxsize=4096)
def highlighted(code: str) -> list[Markup]:
    if len(code) > _LONGEST_HIGHLIGHTED:
        return [escape(line) for line in printable(code).split("\n")]
    return [Markup(line) for line in highlight(printable(code), _LEXER, _FORMATTER).removesuffix("\n").split("\n")]


def lines_of(task: TaskResult) -> Iterator[Line]:
    faulty = {(f.cell, f.line) for f in task.findings if f.line and f.kind != "follow-through"}
    places: list[tuple[int | None, int | None]] = [*task.code_places]
    before: tuple[int | None, int | None] = (None, None)
    for html, (cell, line) in zip(highlighted(task.code), places or [before] * len(task.code), strict=False):
        has_gap = line and before[1] and line > before[1] + 2
        heading = f"Cell {cell}" if cell != before[0] else "\N{VERTICAL ELLIPSIS}" if has_gap else ""
        yield Line(line, html, heading, (cell, line) in faulty, _anchor(cell, line) if line else "")
        before = cell, line


def whole_file(result: Result) -> list[Line]:
    """Each cell is highlighted alone, so that a quote left open in one does not colour the next."""
    lines = []
    for cell, rows in groupby(result.listing, key=lambda row: row[0]):
        numbers, texts = zip(*((number, text) for _, number, text in rows), strict=True)
        heading = "" if cell is None else f"Cell {cell}"
        for number, html in zip(numbers, highlighted("\n".join(texts)), strict=False):
            lines.append(Line(number, html, heading, anchor=_anchor(cell, number)))
            heading = ""
    return lines


def _anchor(cell: int | None, line: int) -> str:
    return f"line-{line}" if cell is None else f"cell-{cell}-line-{line}"
