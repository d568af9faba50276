"""`similarity.csv`, and the page that shows each pair side by side."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from riskgrader.reports.pages import PAGES
from riskgrader.reports.text import spreadsheet_safe
from riskgrader.similarity.pairs import Comparison, Pair
from riskgrader.similarity.traces import Work, code_traces, word_traces

MOST_SIDE_BY_SIDE = 100
_MOST_LINES = 1500


@dataclass(frozen=True)
class Side:
    label: str
    code: list[tuple[int, str, bool]]  # Each line's number and text, and whether it is shared.
    answers: dict[str, list[tuple[str, bool]]]  # By task, in stretches that are shared or not.


def evidence(pair: Pair) -> str:
    wrong = f"The same rare wrong values in {', '.join(pair.wrong_tasks)}"
    wrong += ", which no known mistake gives" * pair.has_unnamed_values
    parts = {
        wrong: pair.wrong_tasks,
        f"{pair.code:.0%} of the shorter one's uncommon code is in both": pair.code >= 0.15,
        f"Their written answers share {pair.word_runs} uncommon runs of five words": pair.word_runs,
    }
    return " ".join(f"{words}." for words, applies in parts.items() if applies)


def as_csv(works: Sequence[Work], pairs: Sequence[Pair]) -> str:
    writer = csv.writer(sheet := io.StringIO(), lineterminator="\n")
    writer.writerow(["student", "resembles", "code", "word_runs", "same_wrong_values", "evidence"])
    for pair in pairs:
        labels = (spreadsheet_safe(works[number].label) for number in (pair.first, pair.second))
        writer.writerow([*labels, f"{pair.code:.2f}", pair.word_runs, " ".join(pair.wrong_tasks), evidence(pair)])
    return sheet.getvalue()


def page(title: str, works: Sequence[Work], comparison: Comparison) -> str:
    def sides(pair: Pair) -> list[Side]:
        first, second = works[pair.first], works[pair.second]
        return [_side(first, second, comparison.common), _side(second, first, comparison.common)]

    values = {
        "works": works,
        "pairs": comparison.pairs,
        "sides": sides,
        "evidence": evidence,
        "most": MOST_SIDE_BY_SIDE,
    }
    return PAGES.get_template("similarity.html").render(values, title=title)


def _side(work: Work, other: Work, common: Collection[int]) -> Side:
    theirs = code_traces(other.document).keys()
    places = (
        lines
        for trace, found in code_traces(work.document).items()
        if trace in theirs and trace not in common
        for lines in found
    )
    shared = {(cell, line) for cell, first, last in places for line in range(first, last + 1)}
    code = [
        (cell.first_line + line - 1, text, (at, line) in shared)
        for at, cell in enumerate(work.document.cells if work.document else ())
        for line, text in enumerate(cell.source.split("\n"), 1)
        if text.strip()
    ]
    words = {trace for text in other.answers.values() for trace in word_traces(text) if trace not in common}
    answers = {task: list(_stretches(text, words)) for task, text in work.answers.items()}
    return Side(work.label, code[:_MOST_LINES], {task: parts for task, parts in answers.items() if len(parts) > 1})


def _stretches(text: str, shared: Collection[int]) -> Iterator[tuple[str, bool]]:
    done = 0
    for start, end in sorted(span for trace, spans in word_traces(text).items() if trace in shared for span in spans):
        yield text[done:start], False
        yield text[max(start, done) : end], True
        done = end
    yield text[done:], False
