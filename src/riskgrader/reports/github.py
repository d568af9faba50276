"""GitHub Actions: annotations, the job summary and step outputs."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from riskgrader.common.files import decoded
from riskgrader.model.results import Finding, Result, shown
from riskgrader.reports.text import SIMULATED, SYMBOLS, headline, log_safe, merged, status_word

_MOST_ANNOTATIONS = 10  # GitHub shows no more from one step.


def annotations(result: Result, file: Path) -> Iterator[str]:
    if result.problem:
        yield _command("Could not be graded", result.problem, file, None)
    faults = [
        (task, kinds, finding)
        for task in result.tasks
        if task.status in ("failed", "partial", "error")
        for kinds, finding in merged(task.findings)
        if finding.kind != "follow-through"
    ]
    for task, kinds, finding in faults[:_MOST_ANNOTATIONS]:
        yield _command(f"{task.id} {kinds}", f"{finding.message} {finding.hint}", file, _line_in_file(finding, file))


def _command(title: str, message: str, file: Path, line: int | None) -> str:
    def escaped(text: str, also: str = "") -> str:
        return re.sub(f"[%{also}]", lambda match: f"%{ord(match[0]):02X}", log_safe(text))

    path = Path(os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE", "."))).as_posix()
    where = f"file={escaped(path, ':,')}," + (f"line={line}," if line else "")
    return f"::error {where}title={escaped(title, ':,')}::{escaped(message)}"


def _line_in_file(finding: Finding, file: Path) -> int | None:
    """GitHub counts the lines of a notebook's JSON, where Jupyter writes each line of a cell on its own."""
    if file.suffix.lower() != ".ipynb" or not (finding.cell and finding.line):
        return finding.line
    text = decoded(file.read_bytes(), marks_unread=True).replace("\r\n", "\n")
    sources = [match.end() for match in re.finditer(r'(?m)^ {0,8}"source": ', text)]
    if len(sources) != len(json.loads(text).get("cells", ())):
        return None
    start = sources[finding.cell - 1]
    return text.count("\n", 0, start) + 1 + finding.line * text.startswith("[\n", start)


def summary(result: Result) -> str:
    lines = [f"## {result.assignment}: {headline(result)}", "", _literal(result.problem), ""]
    lines += ["| Task | Verdict | Marks | What to look at |", "| --- | --- | --- | --- |"] if result.tasks else []
    for task in result.tasks:
        notes = "<br>".join(_literal(f"{finding.message} {finding.hint}") for _, finding in merged(task.findings))
        marks = f"{shown(task.automatic_score)} / {shown(task.automatic_max)}"
        title, verdict = _literal(f"{task.id} {task.title}"), f"{SYMBOLS[task.status]} {status_word(task)}"
        lines.append(f"| {title} | {verdict} | {marks} | {notes} |")
    closing = [*result.notes, *([SIMULATED] if result.simulated_data else [])]
    closing.append("This run is feedback. Your mark comes from your instructor's own run.")
    return "\n".join([*lines, "", "\n\n".join(map(_literal, closing)), ""])


def _literal(text: str) -> str:
    """Markdown, HTML and automatic links all need punctuation, so every mark of it is written as an entity."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda match: f"&#{ord(match[0])};", log_safe(text))


def outputs(result: Result, passed: bool) -> str:
    score = "" if result.problem else shown(result.automatic_score)
    return f"score={score}\nmax-score={shown(result.automatic_max)}\npassed={str(passed).lower()}\n"


def append_to_step_files(result: Result, passed: bool) -> None:
    for variable, content in (("GITHUB_STEP_SUMMARY", summary(result)), ("GITHUB_OUTPUT", outputs(result, passed))):
        if path := os.environ.get(variable):
            with open(path, "a", encoding="utf-8") as file:
                file.write(content)
