"""Words and marks that all reports share, and making students' text safe to show."""

import re
import unicodedata

from riskgrader.results import Finding, Result, Status, TaskResult, shown

SYMBOLS: dict[Status, str] = {"passed": "✓", "partial": "◐", "failed": "✗", "missing": "○", "error": "!", "manual": "✎"}
SIMULATED = "The data is simulated: these are not real returns."


def printable(text: str) -> str:
    """Without control, direction-changing or invalid characters. Line breaks, tabs and joiners stay."""
    if text.isprintable():
        return text
    unsafe = ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp")
    return "".join("\ufffd" if c not in "\n\t\u200c\u200d" and unicodedata.category(c) in unsafe else c for c in text)


def log_safe(text: str) -> str:
    """One line that a terminal shows as it is, and that no CI runner takes for a command."""
    return re.sub(r"(?<=:)(?=:)|(?<=##)(?=\[|vso\[)", " ", " ".join(printable(text).split()))


def spreadsheet_safe(text: str) -> str:
    """For a CSV field, which a spreadsheet would otherwise run as a formula."""
    return re.sub(r"(^|[;\t]\s*)(?=[=+\-@\uff1d\uff0b\uff0d\uff20])", r"\1'", " ".join(printable(text).split()))


def status_word(task: TaskResult) -> str:
    if task.status == "manual":
        return "written" if task.written and not task.findings else "not checked"
    return "not attempted" if task.status == "missing" else task.status


def place(finding: Finding) -> str:
    parts = (("cell", finding.cell), ("line", finding.line))
    return ", ".join(f"{name} {number}" for name, number in parts if number is not None)


def merged(findings: list[Finding]) -> list[tuple[str, Finding]]:
    """A fault of two kinds is stored as two findings, and shown as one."""
    kinds: dict[str, list[str]] = {}
    first: dict[str, Finding] = {}
    for finding in findings:
        kinds.setdefault(finding.message, []).append(finding.kind)
        first.setdefault(finding.message, finding)
    return [(", ".join(kinds[message]), finding) for message, finding in first.items()]


def labelled(kinds: str, finding: Finding) -> str:
    where = f" ({place(finding)})" if place(finding) and place(finding) not in finding.message else ""
    return (f"{kinds}: " if kinds != "other" else "") + finding.message + where


def task_as_text(task: TaskResult) -> str:
    lines = [*map(log_safe, task.found), *([log_safe(f"Held for a person: {task.review}")] if task.review else [])]
    for kinds, finding in merged(task.findings):
        lines.append(log_safe(labelled(kinds, finding)))
        lines += [f"Try: {finding.hint}"] if finding.hint else []
        lines += ["To see it, run:", finding.example] if finding.example else []
    return "\n".join([*lines, f"{status_word(task)}: {shown(task.automatic_score)} of {shown(task.automatic_max)}"])


def headline(result: Result) -> str:
    if result.score is None:
        return "Could not be graded. This is not a mark of zero."
    waiting = f", with {shown(result.unmarked)} more for a person to mark" if result.unmarked else ""
    return f"{shown(result.score)} of {shown(result.max_score)}{waiting}"
