"""`similarity.csv`, and the page that shows each group with its evidence side by side."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from riskgrader.model.results import TaskResult
from riskgrader.reports.pages import PAGES
from riskgrader.reports.text import spreadsheet_safe
from riskgrader.similarity.groups import Group
from riskgrader.similarity.pairs import Pair
from riskgrader.similarity.traces import Work, code_traces, word_traces

_MOST_OTHER_PAIRS = 10  # Shown for a group, beside its links. A ring's pairs grow with the square of its size.
_MOST_NAMES = 8  # In a group's heading.
_MOST_LINES = 1500
_CONTEXT = 2  # The lines shown before and after a shared one.


class Line(NamedTuple):
    number: int
    text: str
    is_shared: bool
    follows_a_gap: bool


@dataclass(frozen=True)
class Side:
    """One work's part of the evidence for a pair."""

    label: str
    wrong: list[TaskResult]
    code: list[Line]
    answers: dict[str, list[tuple[str, bool]]]  # By task, in stretches that are shared or not.


def evidence(pair: Pair) -> str:
    sentences = []
    if pair.wrong_tasks:
        sentences.append(f"The same wrong answer in {', '.join(pair.wrong_tasks)}, which no known mistake gives.")
    if pair.code:
        sentences.append(f"{pair.code.share:.0%} of the shorter one's uncommon code is in both.")
    if pair.words:
        sentences.append(f"Their written answers share {_word_runs(pair)} uncommon runs of five words.")
    return " ".join(sentences)


def _word_runs(pair: Pair) -> int:
    return len(pair.words.traces()) if pair.words else 0


def as_csv(works: Sequence[Work], groups: Sequence[Group]) -> str:
    writer = csv.writer(sheet := io.StringIO(), lineterminator="\n")
    writer.writerow(["student", "resembles", "group", "code", "word_runs", "same_wrong_values", "evidence"])
    for number, group in enumerate(groups, 1):
        for pair in (*group.links, *group.other_pairs):
            labels = (spreadsheet_safe(works[member].label) for member in (pair.first, pair.second))
            figures = (f"{pair.code_share:.2f}", _word_runs(pair), " ".join(pair.wrong_tasks))
            writer.writerow([*labels, number, *figures, evidence(pair)])
    return sheet.getvalue()


def page(title: str, works: Sequence[Work], groups: Sequence[Group], teammates: int) -> str:
    return PAGES.get_template("similarity.html").render(
        title=title,
        works=works,
        groups=groups,
        teammates=teammates,
        heading=lambda group: _heading(works, group),
        sides=lambda pair: [_side(works[pair.first], pair), _side(works[pair.second], pair)],
        evidence=evidence,
        most_other_pairs=_MOST_OTHER_PAIRS,
    )


def _heading(works: Sequence[Work], group: Group) -> str:
    names = [works[person].label for person in group.people]
    if len(names) > _MOST_NAMES + 1:
        names = [*names[:_MOST_NAMES], f"{len(names) - _MOST_NAMES} others"]
    if group.has_the_kit:
        names.append("the solutions that come with riskgrader")
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _side(work: Work, pair: Pair) -> Side:
    wrong = [_without_known_mistakes(task) for task in work.unexplained if task.id in pair.wrong_tasks]
    code = _shared_code(work, pair.code.traces()) if pair.code else []
    runs = pair.words.traces() if pair.words else set()
    answers = {
        task: list(_stretches(text, runs)) for task, text in work.answers.items() if runs & word_traces(text).keys()
    }
    return Side(work.label, wrong, code, answers)


def _without_known_mistakes(task: TaskResult) -> TaskResult:
    findings = [finding for finding in task.findings if not finding.mistake]
    return task.model_copy(update={"findings": findings, "found": [], "rivals": [], "review": ""})


def _shared_code(work: Work, traces: Collection[int]) -> list[Line]:
    """The lines that have those traces, with a few around each."""
    places = {place for trace, found in code_traces(work.document).items() if trace in traces for place in found}
    shared = {(cell, line) for cell, first, last in places for line in range(first, last + 1)}
    lines = [
        (cell.first_line + line - 1, text, (at, line) in shared)
        for at, cell in enumerate(work.document.cells if work.document else ())
        for line, text in enumerate(cell.source.split("\n"), 1)
        if text.strip()
    ]
    marked = [at for at, (_, _, is_shared) in enumerate(lines) if is_shared]
    near = {at + step for at in marked for step in range(-_CONTEXT, _CONTEXT + 1)}
    excerpt = [Line(*line, follows_a_gap=at > 0 and at - 1 not in near) for at, line in enumerate(lines) if at in near]
    return excerpt[:_MOST_LINES]


def _stretches(text: str, shared: Collection[int]) -> Iterator[tuple[str, bool]]:
    done = 0
    for start, end in sorted(span for trace, spans in word_traces(text).items() if trace in shared for span in spans):
        yield text[done:start], False
        yield text[max(start, done) : end], True
        done = end
    yield text[done:], False
