"""The instructor's commands: `grade`, `marks` and `export`."""

import os
from pathlib import Path

import psutil
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from riskgrader.cohort.export import export_class
from riskgrader.cohort.grading import grade_class
from riskgrader.cohort.store import open_store
from riskgrader.config import assignment_here, find_data
from riskgrader.reports.overview import Overview
from riskgrader.reports.terminal import say
from riskgrader.reports.text import SIMULATED
from riskgrader.results import shown
from riskgrader.runner.requests import Sandbox

_MOST_LISTED = 30
_BYTES_PER_JOB = 600 * 2**20


def run_grade(
    name: str,
    submissions: Path,
    data: Path | None,
    config: Path | None,
    timeout: float | None,
    out: Path | None,
    jobs: int | None,
    no_sandbox: bool,
) -> None:
    assignment = assignment_here(name, config, timeout=timeout)
    data, out = find_data(assignment, data), out or Path(f"{name}-grades")
    sandbox, errors = Sandbox.NONE if no_sandbox else Sandbox.CONFINED, Console(stderr=True)
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        bar = progress.add_task("", total=None)

        def advance(done: int, to_do: int) -> None:
            progress.update(bar, completed=done, total=to_do)
            if not errors.is_terminal and done and to_do > _MOST_LISTED and done % (to_do // 10) == 0:
                say(errors, f"Graded {done} of {to_do}")

        try:
            overview, graded = grade_class(assignment, submissions, data, out, jobs or _cores(), sandbox, advance)
        except KeyboardInterrupt:
            say(errors, "Stopped. Finished results are kept: run the same command to resume.")
            raise
    unchanged = len(overview.rows) - graded
    _show_class(overview, out, f"Graded {graded}" + (f", and kept {unchanged} from before." if unchanged else "."))


def run_marks(folder: Path) -> None:
    with open_store(folder) as store:
        overview = store.publish()
        nothing = f"No new mark was found. Marks are read from {store.workbook} alone, as it was last saved."
        _show_class(overview, folder, "Folded in the typed marks." if store.reading.changes else nothing)


def run_export(folder: Path, gradebook: Path | None, column: str | None) -> None:
    console = Console()
    for line in export_class(folder, gradebook, column):
        say(console, line)


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // _BYTES_PER_JOB, 60))  # Windows waits on 60 at most.


def _show_class(overview: Overview, folder: Path, opening: str) -> None:
    console = Console()
    for row in overview.rows if len(overview.rows) <= _MOST_LISTED else ():
        waiting = f" (and {shown(row.unmarked)} to mark)" if row.unmarked else ""
        say(console, f"{row.student}: " + ("not graded" if row.score is None else shown(row.score) + waiting), indent=2)
    median = (
        f" The median is {shown(overview.median)} of {shown(overview.assignment.max_score)}."
        if overview.median is not None
        else ""
    )
    say(console, opening + median, "bold")
    for notice in overview.notices:
        say(console, notice)
    if attention := overview.needing_attention:
        say(console, f"Needing attention ({len(attention)}):", "yellow")
    for row in attention[:_MOST_LISTED]:
        say(console, f"{row.student}: {' '.join(row.attention)}", indent=2)
    if overview.simulated:
        say(console, SIMULATED)
    say(console, f"Open {folder / 'index.html'} for the class. Totals are in {folder / 'grades.csv'}.")
    if overview.waiting:
        say(console, f"{overview.waiting} written answers wait in {folder / 'marking.xlsx'}.")
        say(console, f"Mark them, then run: riskgrader marks {folder}")
