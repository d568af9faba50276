"""Reads a CSV of marks that the kit did not give, such as an exam's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from riskgrader.cohort.gradebooks import stated_maximum
from riskgrader.cohort.numbers import typed_number
from riskgrader.cohort.roster import identity_columns, people_in
from riskgrader.cohort.tables import Table, read_table
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Person, shown

_A_MARK = re.compile(r"(?i)\b(marks?|scores?|grade|total|exam|result|percent(age)?)\b|%")
_OUT_OF = re.compile(
    r"(?i)(?:out of|/|max(?:imum)?\.?:?)\s*(\d+(?:[.,]\d+)?)\W*$|\((\d+(?:[.,]\d+)?) (?:marks|points)\)"
)
_A_MAXIMUM = r"out of|max(imum)?([ _](score|mark|grade|points))?"
_NO_MARK = re.compile(r"(?i)|-|abs(ent)?|n/?a|ex")


@dataclass(frozen=True)
class OtherMarks:
    column: str
    out_of: float
    marks: list[tuple[Person, float | None]]  # A blank is no mark, and is not a zero.


def read_marks(path: Path, headings: Sequence[str]) -> OtherMarks:
    """`headings` are those that were named. Marks are percentages unless the file says what they are out of."""
    table = read_table(path)
    try:
        people, at = people_in(table, with_times=False), _column(table, headings, identity_columns(table))
        out_of = _out_of(table, at)
        marks = [(person, _mark(row[at], out_of, person)) for person, row in zip(people, table.rows, strict=True)]
    except UsageError as error:
        raise UsageError(f"{path} cannot be used. {error}") from error
    return OtherMarks(table.header[at], out_of, marks)


def _column(table: Table, headings: Sequence[str], identity: Sequence[int]) -> int:
    others = [at for at in range(len(table.header)) if at not in (*identity, *table.columns(_A_MAXIMUM))]
    named = [at for at in others if table.header[at].casefold() in map(str.casefold, headings)]
    numeric = [at for at in others if any(typed_number(row[at].rstrip("% ")) is not None for row in table.rows)]
    for choices in (named, numeric, [at for at in numeric if _A_MARK.search(table.header[at])]):
        if len(choices) == 1:
            return choices[0]
    raise UsageError(f"Say which column has the marks, with --column. It has: {'; '.join(table.header)}.")


def _out_of(table: Table, at: int) -> float:
    stated = {row[column] for column in table.columns(_A_MAXIMUM) for row in table.rows}
    if match := _OUT_OF.search(table.header[at]):
        stated = {match[1] or match[2]}
    elif table.platform:
        stated = {stated_maximum(table, row, at) for row in table.rows}
    elif re.search(r"\(\d+\)", table.header[at]) and not stated:
        raise UsageError(f'Say what the number in "{table.header[at]}" is. If it is the maximum, write "out of" first.')
    maxima = {typed_number(text) for text in stated if text.strip()} or {100}
    if len(maxima) > 1 or not (most := maxima.pop()) or most < 0:
        raise UsageError("Its marks must all be out of one number.")
    return most


def _mark(cell: str, out_of: float, person: Person) -> float | None:
    if _NO_MARK.fullmatch(cell := cell.strip()):
        return None
    mark = typed_number(cell.removesuffix("%") if out_of == 100 else cell)
    if mark is None or not 0 <= mark <= out_of:
        raise UsageError(
            f'{person.name or person.key} has "{cell[:40]}", which is not a mark from 0 to {shown(out_of)}. '
            'For another maximum, head the column as in "Exam out of 120".'
        )
    return mark
