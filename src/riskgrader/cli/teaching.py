"""The instructor's commands, which all work on a class's records."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from riskgrader.assignments.config import assignment_name
from riskgrader.cohort.deciding import CHANGE_WHAT_IS_GRADED, decide, withdraw_member
from riskgrader.cohort.export import export_class, export_totals
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.grading import grade_class, regrade, usable_cores
from riskgrader.cohort.history import attempt_lines, history_lines
from riskgrader.cohort.log import class_log
from riskgrader.cohort.numbers import typed_number
from riskgrader.cohort.publishing import fold_workbooks, publish, write_for_markers
from riskgrader.cohort.settings import Given
from riskgrader.cohort.totals import course_totals
from riskgrader.cohort.workbook import Share
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.common.files import write_atomically
from riskgrader.model.results import shown
from riskgrader.reports.overview import Overview
from riskgrader.reports.terminal import say
from riskgrader.reports.text import SIMULATED, headline, log_safe
from riskgrader.runner.requests import Sandbox

_MOST_LISTED = 30


def run_grade(name: str, submissions: Path, given: Given, out: Path | None, jobs: int | None, no_sandbox: bool) -> None:
    out = out or Path(f"{assignment_name(name)}-grades")
    sandbox, errors = Sandbox.NONE if no_sandbox else Sandbox.CONFINED, Console(stderr=True)
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        bar = progress.add_task("", total=None)

        def advance(done: int, to_do: int) -> None:
            progress.update(bar, completed=done, total=to_do)
            if not errors.is_terminal and done and to_do > _MOST_LISTED and done % (to_do // 10) == 0:
                say(errors, f"Graded {done} of {to_do}")

        try:
            overview, graded = grade_class(name, submissions, out, given, jobs or usable_cores(), sandbox, advance)
        except KeyboardInterrupt:
            say(errors, "Stopped. Finished results are kept: run the same command to resume.")
            raise
    unchanged = sum(row.result.attempt > 0 for row in overview.rows) - graded
    _show_class(overview, out, f"Graded {graded}" + (f", and kept {unchanged} from before." if unchanged else "."))


def run_marks(folder: Path, workbooks: Sequence[Path], marker: str) -> None:
    with open_store(folder) as store:
        notices = fold_workbooks(store, workbooks, marker)
        overview = publish(store, notices)
    is_new = any(notice.startswith(("Read", "Clash")) for notice in notices)
    nothing = "No new mark was found in the workbooks, as they were last saved."
    _show_class(overview, folder, "Folded in the typed marks." if is_new else nothing)


def run_workbooks(folder: Path, markers: Sequence[str], split: str, is_anonymous: bool, is_second: bool) -> None:
    refuse_unknown([split], ["question", "student"], "a way to split the marking")
    with open_store(folder) as store:
        how = Share(by_student=split == "student", is_anonymous=is_anonymous or is_second, is_second=is_second)
        for path in write_for_markers(store, markers, how):
            say(Console(), f"Wrote {path}")
    say(Console(), f"When they come back: riskgrader marks {folder} WORKBOOK...")


def run_decide(folder: Path, name: str, what: str, value: str, why: str, marker: str, no_sandbox: bool) -> None:
    with open_store(folder) as store:
        notices = fold_workbooks(store)
        with store.acting(marker):
            of_a_member = withdraw_member(store, name, value, why) if what == "withdraw" else None
            student = store.student_called(name, is_deciding=not of_a_member)
            notices.append(of_a_member or decide(store, student, what, value, why))
        if what in CHANGE_WHAT_IS_GRADED:
            regrade(store, 1, Sandbox.NONE if no_sandbox else Sandbox.CONFINED, only=student)
        publish(store)
        if not store.is_withdrawn(student):
            result = store.result(student)
            notices.append(f"{student}: {headline(result)} ({result.standing})")
    for line in notices:
        say(Console(), line)


def run_history(folder: Path, name: str | None) -> None:
    with open_store(folder) as store:
        if name is None:
            lines = list(class_log(store))
        else:
            student = store.student_called(name)
            lines = [*attempt_lines(store, student), *history_lines(store, student), headline(store.result(student))]
    print("\n".join(map(log_safe, lines)))  # Unwrapped, so that it can be searched.


def run_total(sources: Sequence[Path], weights: str, columns: Sequence[str], out: Path) -> None:
    numbers = [typed_number(weight) for weight in weights.split(",") if weights]
    if None in numbers:
        raise UsageError("--weights takes numbers, as in --weights 40,60.")
    if out.resolve() in {source.resolve() for source in sources}:
        raise UsageError(f"{out} is one of the files to be joined. Name another with --out.")
    sheet, readings, remarks = course_totals(sources, [number or 0 for number in numbers], columns)
    write_atomically(out, sheet)
    for line in (*readings, *remarks[:_MOST_LISTED], f"Wrote {out}. Students with no final total: {len(remarks)}."):
        say(Console(), line)


def run_export(source: Path, gradebook: Path | None, column: str | None) -> None:
    export, folder = (export_totals, source.parent) if source.is_file() else (export_class, source)
    console, exported = Console(), export(source, gradebook, column)
    for name, remark in exported.written.items():
        say(console, f"Wrote {folder / name}. {remark}")
    for line in exported.remarks:
        say(console, line)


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
    if overview.similar_groups:
        say(console, f"Groups whose work is alike: {overview.similar_groups}. See {folder / 'similarity.html'}.")
    if overview.simulated:
        say(console, SIMULATED)
    say(console, f"Open {folder / 'index.html'} for the class. Totals are in {folder / 'grades.csv'}.")
    if overview.waiting:
        say(console, f"Written answers to mark: {overview.waiting}. To mark them, run: riskgrader review {folder}")
        say(console, f"Or mark them in {folder / 'marking.xlsx'}, and then run: riskgrader marks {folder}")
