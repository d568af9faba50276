"""The `check` command."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from riskgrader.assignments.config import CONFIG_NAME, assignment_name
from riskgrader.common.errors import UsageError
from riskgrader.common.files import write_atomically
from riskgrader.courses.finding import course_here, find_file, handed_out_with
from riskgrader.model.results import Result
from riskgrader.reports import github
from riskgrader.reports.terminal import as_json, say, show_explanation, show_result
from riskgrader.runner.documents import SUFFIXES
from riskgrader.selfcheck.saved_file import SelfCheck

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Display:
    as_json: bool
    html: Path | None
    github: bool
    pass_mark: float | None
    explain: str | None = None  # The task whose choice of answer is to be explained.


def what_to_check(name: str | None, file: Path | None, config: Path | None, folder: Path | None) -> tuple[str, Path]:
    """Whichever is left out is told from the course, and from the files in this folder."""
    if name and not file and Path(name).suffix.lower() in SUFFIXES:
        file, name = Path(name), None
    if name and file:
        return name, file
    config = find_file(config, CONFIG_NAME, [file.parent if file else Path(), Path()])
    course, name = course_here(config, folder), name or handed_out_with(config)
    here = [file] if file else sorted(path for path in Path().iterdir() if path.suffix.lower() in SUFFIXES)
    name = assignment_name(name or _only_assignment(list(course.weeks), here))
    return name, _only_file(name, here)


def _only_assignment(names: Sequence[str], files: Sequence[Path]) -> str:
    """The course's only one, or the only one that a file is named for."""
    stems = {path.stem for path in files}
    fitting = [name for name in names if len(names) == 1 or name in stems]
    if len(fitting) != 1:
        raise UsageError(f"Say which assignment, as in: riskgrader check {names[-1]} FILE")
    return fitting[0]


def _only_file(name: str, files: Sequence[Path]) -> Path:
    fitting = [path for path in files if path.stem == name] or files
    if len(fitting) == 1:
        return fitting[0]
    choices = " or ".join(path.name for path in fitting[:5])
    found = f"It could be {choices}" if fitting else "There is none in this folder"
    raise UsageError(f"Name your file, as in: riskgrader check {name} FILE. {found}.")


def run_hint(what: str, step: int, folder: Path | None) -> None:
    from riskgrader.notebook.asking import meant
    from riskgrader.notebook.hinting import hint_lines

    assignment, tasks = meant(what, {}, [], folder)
    if not tasks:
        raise UsageError(f"Name a task, as in: riskgrader hint {assignment.tasks[0].id}")
    for line in hint_lines(assignment.select(tasks)[0], step, f"run `riskgrader hint {tasks[0]} {step + 1}`"):
        say(Console(), line)


def run_check(
    assignment: str,
    file: Path,
    data: Path | None,
    config: Path | None,
    course: Path | None,
    timeout: float | None,
    tasks: Sequence[str],
    watch: bool,
    display: Display,
) -> int:
    if display.html and display.html.suffix.lower() not in (".html", ".htm"):
        raise UsageError("--html takes the name of the page to write, such as feedback.html.")
    if display.explain is not None:
        tasks = [*tasks, display.explain]
    progress = Console(stderr=True)
    with progress.status("Starting"):
        check = SelfCheck(
            assignment, file, data, config, course, timeout=timeout, tasks=tasks, must_confine=display.github
        )
    with check:
        while True:
            saved = _saved_at(check) if watch else None
            with progress.status("Checking"):
                result = check.result()
            passed = _report(result, check, display)
            if not watch:
                return 0 if passed else 1
            check.get_ready()
            say(progress, f"Watching {file}. Save it to check again, or press Ctrl-C to stop.", "dim")
            try:
                _wait_for_save(check, saved)
            except KeyboardInterrupt:
                return 0 if passed else 1


def _report(result: Result, check: SelfCheck, display: Display) -> bool:
    passed = result.all_passed
    if display.pass_mark is not None and not result.problem:
        passed = 100 * result.automatic_score >= display.pass_mark * result.automatic_max - 1e-9
    if display.as_json:
        print(as_json(result.model_dump(mode="json")), flush=True)
    else:
        show_result(Console(), result)
        _explain(result, check, display)
    if display.html:
        from riskgrader.reports.pages import feedback_page

        write_atomically(display.html, feedback_page(result, check.assignment.settings.title()))
    if display.github:
        github.append_to_step_files(result, passed)
        for annotation in () if display.as_json else github.annotations(result, check.file):
            print(annotation)
    return passed


def _explain(result: Result, check: SelfCheck, display: Display) -> None:
    if display.explain is None:
        return
    (asked,) = check.assignment.select([display.explain])  # It may be a short name, such as "ex2".
    for task in result.tasks:
        if task.id == asked.id:
            show_explanation(Console(), task)


def _saved_at(check: SelfCheck) -> list[int] | None:
    """None while an editor has the file half replaced."""
    modules = (check.file.parent / path for path in check.neighbours() if path.suffix == ".py")
    with suppress(OSError):
        return [path.stat().st_mtime_ns for path in (check.file, *modules)]
    return None


def _wait_for_save(check: SelfCheck, saved: list[int] | None) -> None:
    """Returns once the files have changed and then held still."""
    before = saved
    while True:
        time.sleep(_POLL_SECONDS)
        now = _saved_at(check)
        if now and now != saved and now == before:
            return
        before = now
