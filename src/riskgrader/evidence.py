"""What a task's result keeps for people to look at later: the code behind it, what was checked and its wrong values."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from riskgrader.marking.criteria import Criterion
from riskgrader.marking.functions import Function
from riskgrader.marking.scoring import quoted
from riskgrader.marking.verdicts import Verdict
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Place, Program, Statement

_LONGEST_WHOLE = 25  # Lines. Of a longer statement, such as a `main`, only those near the answer are shown.
_NEAR = 6
_MOST_LINES, _MOST_CHARACTERS = 80, 400


def excerpt(program: Program, origins: Iterable[tuple[int, Place]]) -> dict[tuple[int | None, int], str]:
    """The statements that computed an answer, and those close by that they read, by cell and line."""
    origins, statements = list(origins), program.statements
    wanted = {number for number, _ in origins}
    for _ in range(2):
        wanted |= {source.number for number in wanted for source in _sources(statements[number], program)}
    places = [place for _, place in origins]
    lines: dict[tuple[int | None, int], str] = {}
    for statement in (statements[number] for number in sorted(wanted)):
        (cell, first), last = statement.start, statement.last_line
        text = program.document.cells[cell].source.split("\n")
        for line in range(first, min(last, len(text)) + 1):
            here = program.place(cell, line)
            if last - first < _LONGEST_WHOLE or any(
                p.cell == here.cell and abs(p.line - here.line) <= _NEAR for p in places
            ):
                lines[here.cell, here.line] = text[line - 1][:_MOST_CHARACTERS]
    return dict(list(lines.items())[-_MOST_LINES:])


def _sources(statement: Statement, program: Program) -> list[Statement]:
    read = {name for name, _ in statement.reads}
    before = program.statements[max(statement.number - _NEAR, 0) : statement.number]
    near = (other for other in before if other.place.cell == statement.place.cell and other.reads)
    # Another column of the same table is another answer.
    return [
        other
        for other in near
        if any(name in read and (key is None or (name, key) in statement.reads) for name, key in other.stores)
    ]


def what_was_checked(verdicts: Mapping[Criterion, Verdict], settings: Any) -> str:
    tests = []
    for criterion, verdict in verdicts.items():
        if not (verdict.is_answered and verdict.is_scored):
            continue
        called = quoted(criterion.title(settings) if verdict.is_by_value else criterion.label(settings))
        if isinstance(criterion, Function):
            looks = any("look-ahead" in rule.mistake.kinds for rule in criterion.properties)
            called += " on generated input" + ", and for look-ahead" * looks
        tests.append(called)
    is_replayed = any(v.follows_the_data or (v.attempt and v.attempt.is_confirmed) for v in verdicts.values())
    replay = " Your code was also run on other returns, and the answer followed them." * is_replayed
    has_series = any(isinstance(value, Column) for verdict in verdicts.values() for value in verdict.values.values())
    return (
        f"Checked: {', '.join(tests)}.{' Every value of a series is compared.' * has_series}{replay}" if tests else ""
    )


def wrong_values(verdicts: Iterable[Verdict]) -> list[str]:
    """Equal for two students whose wrong answers agree to six digits."""

    def digits(value: float | Column) -> list[str]:
        numbers = value.values[np.isfinite(value.values)][:-3000:-13] if isinstance(value, Column) else [value]
        return [f"{number:.6g}" for number in numbers]

    wrong = (verdict for verdict in verdicts if verdict.state == "wrong" and verdict.is_scored and not verdict.is_junk)
    seen = ([digits(value) for _, value in sorted(v.values.items())] or v.difference for v in wrong)
    return [hashlib.sha256(repr(values).encode()).hexdigest()[:12] for values in seen if values]
