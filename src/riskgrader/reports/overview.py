"""The class in summary: a light row per student, so that a thousand results need not be held at once."""

import csv
import io
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from riskgrader.assignments.config import Assignment
from riskgrader.model.results import Finding, Result, Status, TaskResult, shown, total
from riskgrader.reports.pages import PAGES
from riskgrader.reports.statistics import TaskStatistics, task_statistics
from riskgrader.reports.text import spreadsheet_safe, status_word

BANDS = 10


class Cell(NamedTuple):
    status: Status
    word: str
    score: float
    waits: bool  # For a written mark.
    is_held: bool


class Row(NamedTuple):
    student: str
    name: str
    platform_id: str
    standing: str
    score: float | None
    unmarked: float
    attention: list[str]
    cells: dict[str, Cell]
    has_changed_marks: bool
    awaits_second_marks: bool
    result: Result  # Without its tasks.

    @property
    def late_penalty(self) -> float:
        return self.result.late.penalty if self.result.late else 0


@dataclass
class CommonMistake:
    hint: str = ""
    kind: str = ""
    students: dict[str, str] = field(default_factory=dict)  # The first task in which each made it.
    tasks: dict[str, None] = field(default_factory=dict)
    example: TaskResult | None = None  # One student's, made anonymous.

    def add(self, student: str, task: TaskResult, finding: Finding) -> None:
        self.hint = finding.hint
        self.kind = self.kind or finding.kind
        self.students.setdefault(student, task.id)
        self.tasks[task.id] = None
        example_has_a_plot = self.example and self.example.findings[0].plot
        if not self.example or (finding.plot and not example_has_a_plot):
            self.example = _anonymous(task, finding)


def _anonymous(task: TaskResult, finding: Finding) -> TaskResult:
    """The task with only this finding, and without comments or file paths, which may name the student."""
    code = re.sub(r"""(?m)[ \t]*#.*$|(?<=["'])([A-Za-z]:|~|/\w)[^"'\n]*[/\\]""", "", task.code)
    left_out: dict[str, object] = {"found": [], "rivals": [], "considered": [], "review": "", "written": None}
    return task.model_copy(update={"findings": [finding], "code": code, **left_out})


def _row(result: Result) -> Row:
    return Row(
        student=result.student,
        name=result.name,
        platform_id=result.platform_id,
        standing=result.standing,
        score=result.score,
        unmarked=result.unmarked,
        attention=_attention(result),
        cells={task.id: _cell(task) for task in result.tasks},
        has_changed_marks=bool(result.marks_to_review),
        awaits_second_marks=bool(result.awaiting_second_marks),
        result=result.model_copy(update={"tasks": [], "unplaced": "", "notes": []}),
    )


def _cell(task: TaskResult) -> Cell:
    is_held = bool(task.review) or task.has_changed
    return Cell(task.status, status_word(task), task.score, waits=bool(task.unmarked), is_held=is_held)


def _attention(result: Result) -> list[str]:
    """A sentence for each thing that a person should look at."""
    sentences = []
    if result.score is None:
        sentences.append(result.problem if result.is_absent else f"Could not be graded. {result.problem}")
    if result.review:
        sentences.append(result.review)
    sentences += result.attention
    sentences += _holds(result)
    sentences += [f"{task} has changed since its mark was typed." for task in result.marks_to_review]
    if result.awaiting_second_marks:
        sentences.append(f"Waiting for a second mark: {', '.join(result.awaiting_second_marks)}.")
    for task in result.tasks:
        if task.written and task.written.flag and task.unmarked:
            sentences.append(f"{task.id}: {task.written.flag}")
    if result.tasks and all(task.status in ("missing", "manual") for task in result.tasks):
        sentences.append("No answer was found.")
    return sentences


def _holds(result: Result) -> Iterator[str]:
    """Tasks that are held for the same reason share a sentence."""
    by_reason = defaultdict(list)
    for task in result.held:
        by_reason[task.review].append(task.id)
    for reason, tasks in by_reason.items():
        verb = "is" if len(tasks) == 1 else "are"
        yield f"{', '.join(tasks)} {verb} held: {reason}"


class Overview:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.rows: list[Row] = []
        self.simulated = False
        self.notices: list[str] = []  # On what was read from the workbook.
        self.similar_groups = 0
        self._mistakes: dict[str, CommonMistake] = defaultdict(CommonMistake)

    def add(self, result: Result) -> None:
        self.rows.append(_row(result))
        self.simulated |= result.simulated_data
        for task in result.tasks:
            for finding in task.findings:
                if finding.mistake:
                    self._mistakes[finding.mistake].add(result.student, task, finding)

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    @property
    def median(self) -> float | None:
        return total(statistics.median(self.scores)) if self.scores else None

    @property
    def needing_attention(self) -> list[Row]:
        return sorted((row for row in self.rows if row.attention), key=lambda row: row.score is not None)

    @property
    def waiting(self) -> int:
        return sum(cell.waits for row in self.rows for cell in row.cells.values())

    @property
    def commonest_mistakes(self) -> list[tuple[str, CommonMistake]]:
        return sorted(self._mistakes.items(), key=lambda item: (-len(item[1].students), item[0]))

    @property
    def students_by_kind(self) -> list[tuple[str, int]]:
        """How many students made a mistake of each kind, with the commonest kind first."""
        students: dict[str, set[str]] = defaultdict(set)
        for _, mistake in self.commonest_mistakes:
            students[mistake.kind].update(mistake.students)
        return sorted(((kind, len(who)) for kind, who in students.items()), key=lambda entry: -entry[1])

    @property
    def late_penalties(self) -> int:
        return sum(1 for row in self.rows if row.late_penalty)

    @property
    def has_adjustments(self) -> bool:
        return any(row.result.adjustment for row in self.rows)

    @property
    def questions(self) -> list[TaskStatistics]:
        settled = [
            {task: cell.score for task, cell in row.cells.items() if not (cell.waits or cell.is_held)}
            for row in self.rows
        ]
        return task_statistics(self.assignment.tasks, settled)

    def average(self, task: str | None = None) -> str:
        """Of a task's marks, or of the totals. An answer that is not yet marked is left out."""
        cells = (row.cells[task] for row in self.rows if task in row.cells)
        scores = [cell.score for cell in cells if not cell.waits] if task else self.scores
        return f"{statistics.fmean(scores):.1f}" if scores else ""

    @property
    def distribution(self) -> list[tuple[str, int]]:
        width = self.assignment.max_score / BANDS
        bands = [min(int(score / width + 1e-9), BANDS - 1) for score in self.scores]
        return [(f"{shown(band * width)}+", bands.count(band)) for band in range(BANDS)]

    def as_csv(self) -> str:
        """Work that could not be graded has empty marks, never zeros."""
        task_ids = [task.id for task in self.assignment.tasks]
        sheet = io.StringIO()
        writer = csv.writer(sheet, lineterminator="\n")
        extras: dict[str, Callable[[Result], str]] = {
            "group": lambda result: result.student if result.is_a_group else "",
            "late_penalty": lambda result: shown(result.late.penalty) if result.late else "",
            "adjustment": lambda result: shown(result.adjustment.points) if result.adjustment else "",
        }
        extras = {name: read for name, read in extras.items() if any(read(row.result) for row in self.rows)}
        writer.writerow(
            [
                "student",
                "name",
                "platform_id",
                "standing",
                "score",
                "max_score",
                "unmarked",
                *task_ids,
                "attention",
                *extras,
            ]
        )
        for row in self.rows:
            totals = (row.score, self.assignment.max_score, None if row.score is None else row.unmarked)
            marks = [*totals, *(row.cells[task].score if task in row.cells else None for task in task_ids)]
            notes = spreadsheet_safe(" ".join([*row.attention, *(["Simulated data."] if self.simulated else [])]))
            rest = [
                spreadsheet_safe(read(row.result)) if name == "group" else read(row.result)
                for name, read in extras.items()
            ]
            people = [(person.key, person.name, person.platform_id) for person in row.result.members]
            for identity in people if row.result.is_a_group else [(row.student, row.name, row.platform_id)]:
                figures = ("" if mark is None else shown(mark) for mark in marks)
                writer.writerow([*map(spreadsheet_safe, identity), row.standing, *figures, notes, *rest])
        return sheet.getvalue()


def overview_page(overview: Overview) -> str:
    return PAGES.get_template("overview.html").render(overview=overview)
