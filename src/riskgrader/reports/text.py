"""Words and marks that all reports share, and making students' text safe to show."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from riskgrader.model.results import Finding, Result, Status, TaskResult, shown, total

SYMBOLS: dict[Status, str] = {"passed": "✓", "partial": "◐", "failed": "✗", "missing": "○", "error": "!", "manual": "✎"}
_WRONG = {
    "look-ahead": "Looking ahead",
    "sign": "A wrong sign",
    "units": "A slip in the units",
    "window": "A wrong window",
    "method": "A wrong method",
    "data": "Using other data",
    "hard-coded": "A number that is typed in, not computed,",
}
SIMULATED = "The data is simulated: these are not real returns."
HELD = "Held for a person, who decides these marks at grading."
RIVALS = "Your work has more than one value that could be this answer:"
RIVALS_CODE = "These lines of your code compute them:"


def printable(text: str) -> str:
    """Without control, direction-changing or invalid characters. Line breaks, tabs and joiners stay."""
    if text.isprintable():
        return text
    unsafe = ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp")
    return "".join("\ufffd" if c not in "\n\t\u200c\u200d" and unicodedata.category(c) in unsafe else c for c in text)


def log_safe(text: str) -> str:
    """One line that a terminal shows as it is, and that no CI runner takes for a command."""
    return _without_commands(" ".join(printable(text).split()))


def _without_commands(line: str) -> str:
    return re.sub(r"(?<=:)(?=:)|(?<=##)(?=\[|vso\[)", " ", line)


def spreadsheet_safe(text: str) -> str:
    """For a CSV field, which a spreadsheet would otherwise run as a formula."""
    return re.sub(r"(^|[;\t]\s*)(?=[=+\-@\uff1d\uff0b\uff0d\uff20])", r"\1'", " ".join(printable(text).split()))


def listed(items: Sequence[str], most: int, between: str, before_the_rest: str = "") -> str:
    """The first items, then "and 3 more" if there are too many. `before_the_rest` is `between` unless it is given."""
    first = between.join(items[:most])
    if len(items) <= most:
        return first
    return f"{first}{before_the_rest or between}and {len(items) - most} more"


def status_word(task: TaskResult) -> str:
    if task.status == "manual":
        return "in words" if task.written and not task.findings else "not checked"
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


def first_sentence(message: str) -> str:
    """A full stop inside quoted code does not end it."""
    sentence = re.match(r"(?s)(`[^`]*`|.)*?(?=\. |\Z)", message)
    assert sentence
    return sentence[0].rstrip(".") + "."


def open_rivals(task: TaskResult) -> list[str]:
    """They stay in the result after a person has chosen between them, but are no longer shown."""
    return task.rivals if task.review else []


def numbered_code(task: TaskResult) -> Iterator[str]:
    """As safe as `log_safe`, but with the indentation that Python needs."""
    cell_before = None
    for (cell, line), code in zip(task.code_places, task.code.split("\n"), strict=False):
        if cell != cell_before:
            yield f"Cell {cell}"
        yield f"{line:>4} | {_without_commands(printable(code).expandtabs(4))}"
        cell_before = cell


def task_as_text(task: TaskResult) -> str:
    lines = [log_safe(line) for line in task.found]
    if task.review:
        lines.append(log_safe(f"{HELD} {task.review}"))
    if rivals := open_rivals(task):
        lines += [RIVALS, *(f"- {log_safe(rival)}" for rival in rivals)]
        if task.code:
            lines += [RIVALS_CODE, *numbered_code(task)]
    for kinds, finding in merged(task.findings):
        lines.append(log_safe(labelled(kinds, finding)))
        lines += [f"Try: {finding.hint}"] if finding.hint else []
        lines += ["To see it, run:", finding.example] if finding.example else []
    return "\n".join([*lines, f"{status_word(task)}: {shown(task.automatic_score)} of {shown(task.automatic_max)}"])


def headline(result: Result) -> str:
    if result.score is None:
        return "No mark has been given." if result.is_absent else "Could not be graded. This is not a mark of zero."
    waiting = f", with {shown(result.unmarked)} more for a person to mark" if result.unmarked else ""
    return f"{shown(result.score)} of {shown(result.max_score)}{waiting}"


def other_files(result: Result) -> list[int]:
    """The places of those that could be graded instead. Of files with one name, any may be the graded one."""
    named_alike = [at for at, path in enumerate(result.files) if path.rpartition("/")[2] == result.file]
    return [at for at in range(len(result.files)) if [at] != named_alike]


def sum_of(result: Result) -> list[tuple[str, float]]:
    """Each step from the marks to the total, with its points."""
    if result.score is None:
        return []
    earned = result.whole_mark.points if result.whole_mark else total(*(task.score for task in result.tasks))
    steps = [("Mark given by a person" if result.whole_mark else "The tasks", earned)]
    if result.adjustment:
        steps.append(("Adjustment", result.adjustment.points))
        if (excess := total(earned, result.adjustment.points, -result.max_score)) > 0:
            steps.append(("No total is above the maximum", -excess))
    if result.late and result.late.penalty:
        steps.append(("Late penalty", -result.late.penalty))
    if (so_far := total(*(points for _, points in steps))) < 0:
        steps.append(("No total is below 0", -so_far))
    return steps


def task_marks(task: TaskResult) -> str:
    """Points that wait for a person are not counted among those that could have been earned."""
    so_far = f"{shown(task.score)} of {shown(task.max_score - task.unmarked)}"
    if not task.unmarked:
        return so_far
    waiting = f"{shown(task.unmarked)} to be marked"
    return f"{so_far}, and {waiting}" if task.max_score > task.unmarked else waiting


def reckoning(task: TaskResult) -> str:
    """How the automatic mark was reached."""
    sentences = [f"Code: {shown(task.automatic_score)} of {shown(task.automatic_max)}."]
    for _, finding in merged(task.findings):
        if finding.keeps is not None and finding.keeps < 1:
            what = (
                _WRONG.get(finding.kind, "A wrong answer") if finding.mistake else "A wrong answer with no known cause"
            )
            left = f"{finding.keeps:.0%}" if finding.keeps else "none"
            marks = "the marks for that answer" if task.parts else "the marks"
            sentences.append(f"{what} keeps {left} of {marks}.")
    if task.status == "missing":
        sentences.append("Nothing was found to mark.")
    if task.status == "error":
        sentences.append("Code that stops with an error earns no marks.")
    if task.status == "passed" and any(finding.kind == "follow-through" for finding in task.findings):
        sentences.append("Your earlier mistake is not charged again.")
    return " ".join(dict.fromkeys(sentences))


def to_fix_first(result: Result) -> list[TaskResult]:
    """In the order of the work, since later answers build on earlier ones. Work that is absent comes last."""
    lost = [task for task in result.tasks if not task.is_settled and not task.override and task.findings]
    return sorted(lost, key=lambda task: task.status == "missing")[:3]
