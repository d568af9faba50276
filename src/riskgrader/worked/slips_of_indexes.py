"""Slips in which rows are taken: indexes, slices and filters."""

import ast
from dataclasses import replace

import numpy as np
import pandas as pd

from riskgrader.worked.editing import Idea
from riskgrader.worked.site import Site, Slips, code_of, number_in, parsed

CHECK_THE_ROWS = "Print the length and the first and last date of what you select. A slice leaves out its end."


def of_indexes(site: Site) -> Slips:
    node = site.node
    if not (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)):
        return
    index = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) and node.slice.elts else node.slice

    def at(other: ast.expr) -> str:
        return site.but(slice=ast.Tuple([other, *node.slice.elts[1:]]) if index is not node.slice else other)  # type: ignore[attr-defined]

    if isinstance(index, ast.Compare) or _is_a_mask(index, site):
        yield at(ast.Slice()), FILTER_DROPPED
    elif isinstance(index, ast.Slice):
        yield from ((at(other), idea) for other, idea in _other_slices(index, site))
        if index.upper and isinstance(node.value, ast.Attribute) and node.value.attr == "loc":
            yield f"{site.code}.iloc[:-1]", END_LEFT_OUT  # `.loc` includes its end, and other slices do not.
    elif isinstance(index, ast.Name | ast.BinOp | ast.Call) or isinstance(number_in(index), int):
        hint = "Python counts from 0, and -1 is the last."
        for offset in (1, -1):
            idea = Idea(
                "index-off-by-one",
                ("method", "window"),
                f"takes the value next to the right one{site.step}",
                hint,
                0.5,
                True,
            )
            if _is_in_a_loop(site) and number_in(index) is None:
                idea = A_DAY_EARLY if offset > 0 else A_DAY_LATE
            yield at(parsed(f"{code_of(index)} + {offset}")), idea
        if number_in(index) == -1:
            yield (
                at(parsed("0")),
                Idea("first-for-last", ("method", "data"), f"takes the first value, not the last{site.step}", hint),
            )


_BEFORE_THE_DAY = "A forecast for day t may use only what was known on day t - 1."
A_DAY_EARLY = Idea("includes-today", "look-ahead", "uses the very day that it is for", _BEFORE_THE_DAY, 0, True)
A_DAY_LATE = Idea("a-day-behind", "window", "is a day behind", _BEFORE_THE_DAY, 0.25, True)
OTHER_END = Idea("other-end", ("window", "data"), "takes its values from the wrong end", CHECK_THE_ROWS)
ALL_ROWS = Idea(
    "all-rows", ("window", "data"), "uses the whole sample, and not the part that is asked for", CHECK_THE_ROWS
)
ONE_ROW_OFF = Idea(
    "window-off-by-one", ("window", "method"), "uses one value too many or too few", CHECK_THE_ROWS, 0.5, True
)
MOVED_BY_ONE = replace(ONE_ROW_OFF, diagnosis="starts and ends one row away from where it should")
FILTER_DROPPED = Idea(
    "filter-dropped",
    ("data", "method"),
    "uses every row, and not only those that meet the task's condition",
    "Count the rows that you keep.",
)
END_LEFT_OUT = replace(
    ONE_ROW_OFF, name="end-left-out", kinds=("method", "window"), diagnosis="leaves out the value at one end"
)
OTHER_ORDER = Idea(
    "other-order", "method", "takes its values in the opposite order", "Print them: sorting puts the smallest first."
)


def _is_in_a_loop(site: Site) -> bool:
    """Then an index is taken to stand for a day."""
    loops = ast.For | ast.comprehension | ast.ListComp | ast.GeneratorExp | ast.DictComp
    return any(isinstance(each, loops) for each in site.statement.around(site.node))


def _is_a_mask(index: ast.expr, site: Site) -> bool:
    value = site.values().get(index.id) if isinstance(index, ast.Name) else None
    return isinstance(value, pd.Series | np.ndarray) and value.dtype == bool


def _other_slices(rows: ast.Slice, site: Site) -> list[tuple[ast.Slice, Idea]]:
    def moved(end: ast.expr | None, by: int) -> ast.expr | None:
        return end and parsed(f"{code_of(end)} + {by}")

    found = []
    if rows.lower and rows.upper:
        early, late = (A_DAY_EARLY, A_DAY_LATE) if _is_in_a_loop(site) else (MOVED_BY_ONE, MOVED_BY_ONE)
        found += [
            (ast.Slice(moved(rows.lower, 1), moved(rows.upper, 1)), early),
            (ast.Slice(moved(rows.lower, -1), moved(rows.upper, -1)), late),
            (ast.Slice(rows.lower, moved(rows.upper, 1)), A_DAY_EARLY if _is_in_a_loop(site) else ONE_ROW_OFF),
            (ast.Slice(rows.lower, moved(rows.upper, -1)), ONE_ROW_OFF),
            (ast.Slice(moved(rows.lower, 1), rows.upper), ONE_ROW_OFF),
            (ast.Slice(None, rows.upper), EXPANDING),
        ]
    elif (end := rows.lower or rows.upper) and not rows.step:
        opposite = parsed(f"-{code_of(end)}")
        found += [
            (ast.Slice(None, opposite) if rows.lower else ast.Slice(opposite, None), OTHER_END),
            (ast.Slice(), ALL_ROWS),
        ]
        found += [(ast.Slice(moved(rows.lower, by), moved(rows.upper, by)), ONE_ROW_OFF) for by in (1, -1)]
        # As one who counts from 1 would write it, so that the most extreme value is lost.
        inwards = -1 if rows.lower else 1
        for other in (end, moved(end, inwards)):
            found.append(
                (ast.Slice(other, parsed("-1")) if rows.lower else ast.Slice(parsed("1"), other), END_LEFT_OUT)
            )
    elif number_in(rows.step) == -1:
        found.append((ast.Slice(rows.lower, rows.upper), OTHER_ORDER))
    return found


EXPANDING = Idea("expanding-window", "window", "uses every earlier day, and not a moving window", CHECK_THE_ROWS)
