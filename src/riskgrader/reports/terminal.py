"""Results in a terminal."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from riskgrader.model.results import Result, TaskResult, shown
from riskgrader.reports.progress import Progress
from riskgrader.reports.text import (
    HELD,
    RIVALS,
    RIVALS_CODE,
    SIMULATED,
    SYMBOLS,
    labelled,
    log_safe,
    merged,
    numbered_code,
    open_rivals,
    status_word,
)

_STYLES = {"passed": "green", "partial": "yellow", "failed": "red", "error": "red", "missing": "dim", "manual": "cyan"}


def say(console: Console, text: str, style: str = "", indent: int = 0) -> None:
    """Text is never read as markup."""
    line = Text(log_safe(text), style)
    console.print(Padding(line, (0, 0, 0, indent), expand=False) if indent else line, soft_wrap=not indent)


def _say_item(console: Console, text: str, indent: int) -> None:
    """One item of a list. If it wraps, it stays clear of the dashes."""
    item = Table.grid(Column(no_wrap=True), Column(overflow="fold"))
    item.add_row(Text(" " * indent + "- "), Text(log_safe(text)))
    console.print(item)


def as_json(content: Any) -> str:
    return json.dumps(content, indent=1, allow_nan=False).replace("##", "#\\u0023")


def show_result(console: Console, result: Result) -> None:
    """Every task in full, and then where the student stands."""
    progress = Progress(result)
    for task in result.tasks:
        _show_row(console, task, progress)
        _show_findings(console, task)
    _show_notes(console, result)
    console.print()
    say(console, f"{result.file or result.student}, {result.assignment}: {progress.headline}".rstrip(": "), "bold")
    for remark in progress.remarks:
        say(console, remark)
    if progress.folded and progress.next_task:
        say(console, f"Next: {progress.next_task.id} {progress.next_task.title}.")


def progress_as_text(progress: Progress) -> str:
    """The one task to mend next in full, and the others a line each."""
    console = Console(file=(page := io.StringIO()), width=100, force_jupyter=False, color_system=None)
    for task in progress.folded:
        _show_row(console, task, progress)
    if progress.folded:
        say(console, f"{progress.headline} Next:" if progress.next_task else progress.headline)
    for task in progress.shown_in_full:
        _show_row(console, task, progress)
        _show_findings(console, task)
        if hint := progress.hint_for(task):
            say(console, hint, indent=4)
    for remark in progress.remarks:
        say(console, remark)
    _show_notes(console, progress.result)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _show_notes(console: Console, result: Result) -> None:
    if result.problem:
        say(console, result.problem, "red")
    for note in dict.fromkeys([*result.notes, *result.attention, *([SIMULATED] if result.simulated_data else [])]):
        say(console, f"Note: {note}", "dim")


def _show_row(console: Console, task: TaskResult, progress: Progress) -> None:
    symbol = SYMBOLS[task.status] if console.encoding.startswith("utf") else " "
    marks = f"{shown(task.automatic_score)}/{shown(task.automatic_max)}" if task.status != "manual" else ""
    row = Text.assemble((f"{symbol} {task.id:<6} {status_word(task):<14}", _STYLES[task.status]), f"{marks:>8}  ")
    row.append(log_safe(task.title))
    if progress.is_quick and task.status == "passed":
        row.append(" (unconfirmed)")
    if task.written and not progress.is_quick:
        state = "found" if task.written.text else "not found"
        row.append(f" (written answer {state})", "cyan" if task.written.text else "dim")
    console.print(row, soft_wrap=True)


def _show_findings(console: Console, task: TaskResult) -> None:
    for line in task.found:
        say(console, line, "dim", indent=4)
    for kinds, finding in merged(task.findings):
        say(console, labelled(kinds, finding), "dim" if task.status == "missing" else "", indent=4)
        if finding.hint:
            say(console, f"Try: {finding.hint}", "cyan", indent=4)
        if finding.example:
            say(console, "To see it, run:", "dim", indent=4)
            # Not wrapped or indented, so that it can be pasted.
            console.print(Text(finding.example, "italic"), soft_wrap=True)
    if task.review:
        say(console, f"{HELD} {task.review}", "yellow", indent=4)
    _show_rivals(console, task)


def _show_rivals(console: Console, task: TaskResult) -> None:
    if not (rivals := open_rivals(task)):
        return
    say(console, RIVALS, indent=4)
    for rival in rivals:
        _say_item(console, rival, indent=6)
    if task.code:
        say(console, RIVALS_CODE, indent=4)
        for line in numbered_code(task):
            # Not wrapped, so that each line reads as it does in the student's file.
            console.print(Text(f"      {line}", "dim"), soft_wrap=True)


def show_explanation(console: Console, task: TaskResult) -> None:
    """What was considered as each of a task's answers, and why one was chosen."""
    console.print()
    say(console, f"How your answer to {task.id} was chosen", "bold")
    for line in task.considered:
        is_heading = not line.startswith(" ")
        if is_heading:
            say(console, line, indent=2)
        else:
            _say_item(console, line, indent=4)
    if not task.considered:
        say(console, _why_nothing_was_considered(task), indent=2)


def _why_nothing_was_considered(task: TaskResult) -> str:
    if task.status != "manual":
        return "There were no values to choose between."
    if task.written and not task.findings:
        return "A person marks this task from your words, so no value was chosen."
    return "This task is not checked here, so no value was chosen."


def show_answers(console: Console, answers: Iterable[tuple[str, str, Mapping[str, Any]]]) -> None:
    for task_id, title, expected in answers:
        say(console, f"{task_id} {title}", "bold")
        for line in _answer_lines(expected, "") if expected else ["(a function or a figure: nothing to list)"]:
            say(console, line, indent=2)


def _answer_lines(answers: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for name, value in answers.items():
        label = f'{prefix}["{name}"]' if prefix else name
        if isinstance(value, Mapping) and len(value) > 50:
            (first, opening), *_, (last, closing) = value.items()
            yield f"{label}: {len(value):,} days, from {_figure(opening)} on {first} to {_figure(closing)} on {last}"
        elif isinstance(value, Mapping) and any(isinstance(item, Mapping) for item in value.values()):
            yield from _answer_lines(value, label)
        else:
            yield f"{label}: {_figure(value)}"


def _figure(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_figure(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(f"{item:.4f}" for item in value)
    return f"{value:.7g}" if isinstance(value, float) else str(value)
