"""How far a right answer may be from the solution's."""

import ast
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from riskgrader.authoring.computing import Computation
from riskgrader.marking.shapes import Cell
from riskgrader.marking.tolerance import Tolerance, Value, aligned
from riskgrader.runner.plain import Column
from riskgrader.runner.watching import called
from riskgrader.worked.editing import FITTING, Edit
from riskgrader.worked.site import code_of, parsed

if TYPE_CHECKING:
    from riskgrader.worked.sources import WorkedSource

EXACT = 5e-5  # Room for a typed 2.3263 or a numerical integral, but not for n in place of n - 1 on 5,000 days.
FITTED = 2e-3  # Optimisers, and versions of one optimiser, stop in slightly different places.
_LIKELIHOOD = re.compile(r"(?i)[ab]ic\b|log_?lik|\bllf?\b|\.fun\b")  # It is flat at the optimum, so it is known better.
_SELECTS_ROWS = re.compile(r"\.(tail|head)\(|\[[^\]]*:")


def tolerance_of(source: "WorkedSource", cell: Cell, value: Value, reference: Computation) -> Tolerance:
    statements = [source.solution.statements[number] for number in source.needed]
    own_code = ast.unparse(statements[0].node)
    size = float(np.nanmean(np.abs(value.values))) if isinstance(value, Column) else abs(value)
    relative, spread = EXACT, 0.0
    if any(statement.calls & FITTING for statement in statements):
        is_a_likelihood = _LIKELIHOOD.search(cell.key if cell.indexes else own_code) and size > 100
        relative = 1e-5 if is_a_likelihood else FITTED
        spread = max(_spreads(source, cell, value, reference), default=0.0)
    # Earlier days than the answer has are the student's own affair, unless choosing the days is the task.
    is_a_selection = isinstance(value, Column) and bool(_SELECTS_ROWS.search(own_code)) and "shift" not in own_code
    is_worked_day_by_day = not isinstance(statements[0].node, ast.Assign) or "rolling" in own_code
    return Tolerance(
        rel=relative,
        abs=5 * spread + (relative / 10 if isinstance(value, Column) else 1e-9) * size + 1e-14,
        decimals=4 if isinstance(value, Column) else None,
        same_length=is_a_selection and not is_worked_day_by_day,
    )


def _spreads(source: "WorkedSource", cell: Cell, value: Value, reference: Computation) -> Iterator[float]:
    """How far it moves when an optimiser starts from other values, or stops later."""
    for edit in _restarts(source):
        restarted = reference.changed({edit.key: edit})
        if restarted.is_computable() and (other := restarted.values().get(cell.key)) is not None:
            mine, theirs = aligned(other, value)
            yield float(np.nanmax(np.abs(mine - theirs)))


def _restarts(source: "WorkedSource") -> Iterator[Edit]:
    for number in source.needed:
        for at, site in enumerate(source.solution.sites(number)):
            call = site.node
            if isinstance(call, ast.Call) and called(call) == "minimize" and len(call.args) > 1:
                start = parsed(f"0.97 * __np__.asarray({code_of(call.args[1])})")
                yield Edit(number, at, site.but(args=[call.args[0], start, *call.args[2:]]))
            elif isinstance(call, ast.keyword) and call.arg == "x0":
                start_at = site.statement.nodes.index(call.value)
                yield Edit(number, start_at, f"0.97 * __np__.asarray({code_of(call.value)})")
            elif isinstance(call, ast.Call) and called(call) == "fit" and "disp" in site.code:
                yield Edit(number, at, site.but(keywords=[*call.keywords, ast.keyword("tol", ast.Constant(1e-10))]))
