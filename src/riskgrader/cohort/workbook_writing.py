"""Lays out a workbook's sheets."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from riskgrader.reports.text import printable

_MOST_IN_A_CELL = 32_000


class SheetWriter:
    def __init__(self, book: Any) -> None:
        wrapped = {"text_wrap": True, "valign": "top"}
        ruled = {
            **wrapped,
            "bg_color": "#FFF9E0",
            "bottom": 1,
            "right": 1,
            "border_color": "#C8C8C8",
        }  # A fill hides the grid.
        self._book, self._plain, self._typed = book, book.add_format(wrapped), book.add_format(ruled)
        self._typed_text = book.add_format({**ruled, "num_format": "@"})  # Or student 007 would become 7.
        self._bold = book.add_format({**wrapped, "bold": True})
        self._heading = book.add_format({**wrapped, "bold": True, "bg_color": "#DDE4EE"})

    def sheet(
        self,
        title: str,
        top: Sequence[tuple[str, str]],
        columns: dict[str, int],
        rows: list[list[Any]],
        typed: Sequence[int],
    ) -> Any:
        sheet, widths = self._book.add_worksheet(title), list(columns.values())
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        for number, (label, text) in enumerate(top):
            sheet.merge_range(number, 1, number, 4, "", self._plain)
            write_cell(sheet, number, 0, label, self._bold)
            write_cell(sheet, number, 1, text, self._plain)
            sheet.set_row(number, _height([text], [sum(widths[1:5])]))
        sheet.write_row(len(top) + 1, 0, list(columns), self._heading)
        styles = [
            self._plain if at not in typed else self._typed if heading in ("Mark", "Decision") else self._typed_text
            for at, heading in enumerate(columns)
        ]
        for number, row in enumerate(rows, len(top) + 2):
            sheet.set_row(number, _height(row, widths))
            for column, value in enumerate(row):
                write_cell(sheet, number, column, value, styles[column])
        sheet.freeze_panes(0, 1)
        return sheet


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    """Text is never a formula or a link, whatever it starts with."""
    if isinstance(value, str) and value:
        sheet.write_string(row, column, printable(value)[:_MOST_IN_A_CELL], style)
    elif isinstance(value, int | float):
        sheet.write_number(row, column, value, style)
    elif style:
        sheet.write_blank(row, column, None, style)


def _height(values: Iterable[Any], widths: Iterable[int]) -> float:
    """In points, up to the most that Excel allows. LibreOffice does not always fit a row to its text by itself."""
    lines = (
        sum(math.ceil(len(line) / (0.9 * width - 2)) or 1 for line in str(value).split("\n"))
        for value, width in zip(values, widths, strict=True)
    )
    return min(409, 6 + 15 * max(lines))
