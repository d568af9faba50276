"""Fills in a gradebook from Moodle, Canvas or Blackboard, and leaves every other cell as it was."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from riskgrader.cohort.numbers import typed_number
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.roster import Roster, people_in
from riskgrader.cohort.tables import Table, words
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Person, Result, shown, total

_LEADING = re.compile(
    r"(?i)Student( ID)?|(Last|First) ?Name|ID|SIS .*|Integration ID|Root Account|Section"
    r"|Username|Last Access|Availability"
)
_LAST_BRACKET = re.compile(r"\[[^\[\]]*?(\d[\d.,]*)[^\[]*$")  # A title may have brackets of its own.
_TOTALS = re.compile(r"(Current|Final|Unposted|Override).*(Score|Grade|Points)")


class WhichColumnError(UsageError):
    def __init__(self, choices: list[str]) -> None:
        super().__init__(f"Say which column takes the marks, with --column. It has: {'; '.join(choices)}.")
        self.choices = choices


@dataclass
class Filled:
    column: str
    marks: int = 0
    rescaled_to: float | None = None
    people: dict[str, list[Person]] = field(default_factory=dict)  # Each submission's rows.
    unmatched: list[str] = field(default_factory=list)
    without_work: list[Person] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    replaced: dict[str, tuple[str, str]] = field(default_factory=dict)  # Each person's old and new entries.


def fill_gradebook(table: Table, results: Sequence[Result], marks: dict[str, float], column: str | None) -> Filled:
    """Changes the table. `marks` holds the totals that may be entered; other students' cells are not touched."""
    if not (table.platform or column):
        raise UsageError(
            "The gradebook is not a Moodle grading worksheet, or a gradebook from Canvas or Blackboard. "
            "Use the CSV file as it was downloaded."
        )
    at = _grade_column(table, column, results[0].assignment)
    if any("scores hidden" in line[at] for line in table.lines if len(line) > at):
        raise UsageError(f'The scores in "{table.header[at]}" are hidden, so they could be overwritten unseen.')
    people = _with_groups(people_in(table, with_times=False), table, results)
    rows = _matches(results, Roster(people))
    matched = {row for found in rows.values() for row in found}
    filled = Filled(
        table.header[at], people={student: [people[row] for row in found] for student, found in rows.items()}
    )
    filled.unmatched = [result.student for result in results if not rows[result.student]]
    filled.without_work = [person for row, person in enumerate(people) if row not in matched]
    for result in (result for result in results if result.student in marks):
        for number in rows[result.student]:
            who = result.student if len(rows[result.student]) == 1 else people[number].key
            _fill_cell(table, table.rows[number], at, who, marks[result.student], result.max_score, filled)
    return filled


def _fill_cell(table: Table, row: list[str], at: int, who: str, points: float, out_of: float, filled: Filled) -> None:
    old, stated = row[at].strip(), stated_maximum(table, row, at)
    if old.upper() == "EX":
        filled.excused.append(who)
        return
    if typed_number(stated) is None and stated.strip():
        raise UsageError(
            f'"{filled.column}" is out of "{stated[:40]}", not a number of points, so it cannot be filled.'
        )
    most = typed_number(stated) or out_of
    if most != out_of:
        filled.rescaled_to = most
    mark = shown(total(points * most / out_of))
    row[at] = mark.replace(".", ",") if "," in stated else mark
    filled.marks += 1
    if old not in ("", "-", "Needs Grading") and typed_number(old) != float(mark):
        filled.replaced[who] = old, row[at]


def stated_maximum(table: Table, row: list[str], at: int) -> str:
    if table.platform == "moodle":
        return row[table.column("maximum grade") or min(at + 1, len(row) - 1)]
    if table.platform == "blackboard":
        return match[1] if (match := _LAST_BRACKET.search(table.header[at])) else ""
    maxima = (line[at] for line in table.lines if len(line) > at and re.search(r"Points\sPossible", line[0]))
    return next(maxima, "")


def _grade_column(table: Table, asked: str | None, assignment: str) -> int:
    choices = [name for name in table.header if not (_LEADING.fullmatch(name) or _TOTALS.search(name))]
    titles = {name: re.sub(r"\s*(\(\d+\)|\[.*|\|\d+)$", "", name).casefold() for name in choices}
    if asked or table.platform == "moodle":
        found = [name for name in choices if (asked or "Grade").casefold() in (name.casefold(), titles[name])]
    else:
        named = re.compile(re.sub(r"0*(\d+)$", r"\\W*0*\1\\b", re.escape(assignment.casefold())))
        found = [name for name in choices if named.search(titles[name])]
    if len(found) != 1:
        raise WhichColumnError(choices)
    return table.header.index(found[0])


def _with_groups(people: list[Person], table: Table, results: Sequence[Result]) -> list[Person]:
    """Moodle's Group heading may be translated, so a column that holds the submissions' names is taken as that."""
    if table.platform != "moodle" or any(person.group for person in people):
        return people
    names = {words(result.name) for result in results} - {""}
    for at in range(2, len(table.header)):
        if sum(words(row[at]) in names for row in table.rows if len(row[at]) < 200) > len(table.rows) / 2:
            return [
                person.model_copy(update={"group": row[at]}) for person, row in zip(people, table.rows, strict=True)
            ]
    return people


def _matches(results: Sequence[Result], gradebook: Roster) -> dict[str, list[int]]:
    """A row counts only if no other submission fits it too."""
    found = {}
    for result in results:
        by_roster = [row for member in result.members for row in gradebook.find(member)]
        found[result.student] = by_roster or gradebook.whose(
            Owner(result.name or result.student, result.platform, result.platform_id)
        )
    times = Counter(row for result in results if result.attempt for row in found[result.student])
    return {r.student: [row for row in found[r.student] if times[row] == bool(r.attempt)] for r in results}
