"""The instructor's commands. Everything else is imported only once a command runs, so that `--help` is instant."""

from pathlib import Path
from typing import Annotated

import typer

from riskgrader.cli.student import Config, CourseFolder, Data, Json, Timeout, Week, app, main

__all__ = ["app", "main"]

NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run students' code with your own rights.")]
Student = Annotated[str, typer.Argument(metavar="STUDENT", help="As in the first column of grades.csv.")]
By = Annotated[str, typer.Option(metavar="NAME", help="Who decided, if not your user name.")]
Boundaries = Annotated[str, typer.Option(metavar="B,B", help="Between bands, in percent (40,50,60,70).")]
Graded = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote.")]


@app.command()
def grade(
    assignment: Week,
    submissions: Annotated[Path, typer.Argument(help="A folder or zip, with a file or sub-folder per student.")],
    data: Data = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write (ASSIGNMENT-grades).")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Submissions at once (one per core).")] = None,
    timeout: Timeout = None,
    config: Config = None,
    course: CourseFolder = None,
    roster: Annotated[Path | None, typer.Option(metavar="GRADEBOOK", help="A CSV of who is in the class.")] = None,
    against: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Earlier years' work, to compare with. May be repeated.")
    ] = None,
    material: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="What students may share, such as the notes' code.")
    ] = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Grade a class. Run it again to resume, or after late work."""
    from riskgrader.cli.teaching import run_grade
    from riskgrader.cohort.settings import Given

    given = Given(data, config, timeout, roster, course, tuple(against or ()), tuple(material or ()))
    run_grade(assignment, submissions, given, out, jobs, no_sandbox)


@app.command()
def marks(
    folder: Graded,
    workbooks: Annotated[list[Path] | None, typer.Argument(metavar="[WORKBOOK]...", help="Markers' copies.")] = None,
    by: By = "",
) -> None:
    """Fold workbooks into the results, pages and totals."""
    from riskgrader.cli.teaching import run_marks

    run_marks(folder, workbooks or [], by)


@app.command()
def workbooks(
    folder: Graded,
    markers: Annotated[list[str], typer.Argument(metavar="MARKER...", help="A name for each workbook.")],
    split: Annotated[str, typer.Option(metavar="question|student", help="How to share the marking.")] = "question",
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Show a code in place of each student.")] = False,
    second: Annotated[bool, typer.Option("--second", help="For blind second marks. They are anonymous too.")] = False,
) -> None:
    """Write a workbook for each marker."""
    from riskgrader.cli.teaching import run_workbooks

    run_workbooks(folder, markers, split, anonymous, second)


@app.command(context_settings={"ignore_unknown_options": True})  # So that a value may be negative.
def decide(
    folder: Graded,
    student: Student,
    decision: Annotated[str, typer.Argument(metavar="DECISION")],
    value: Annotated[str, typer.Argument(metavar="VALUE", help='"none" undoes the decision.')],
    why: Annotated[str, typer.Option(metavar="REASON", help="The student sees it.")] = "",
    by: By = "",
    no_sandbox: NoSandbox = False,
) -> None:
    """Record a decision about one student.

    \b
    settle TASK|work     override TASK=MARK   mark TASK=MARK
    pin-attempt NUMBER   pin-file NAME        submitted TIME
    extend TIME          waive yes            adjust POINTS
    whole-mark MARK      owner PERSON         withdraw yes
    second-mark TASK=MARK
    """
    from riskgrader.cli.teaching import run_decide

    run_decide(folder, student, decision, value, why, by, no_sandbox)


@app.command()
def history(
    folder: Graded,
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]", help="By default, the whole class.")] = None,
) -> None:
    """List every attempt, decision and change of settings, and the totals that they moved."""
    from riskgrader.cli.teaching import run_history

    run_history(folder, student)


@app.command()
def total(
    sources: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Graded folders, and CSVs of other marks.")],
    weights: Annotated[str, typer.Option(metavar="W,W", help="One for each. Equal by default.")] = "",
    column: Annotated[
        list[str] | None, typer.Option(metavar="HEADING", help="A CSV's column of marks. May be repeated.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write.")] = Path("course-totals.csv"),
) -> None:
    """Join several weeks, and other marks, into a weighted course mark."""
    from riskgrader.cli.teaching import run_total

    run_total(sources, weights, column or [], out)


@app.command()
def export(
    source: Annotated[Path, typer.Argument(metavar="DIR", help="A graded folder, or the file that `total` wrote.")],
    gradebook: Annotated[Path | None, typer.Argument(help="From Moodle, Canvas or Blackboard, as CSV.")] = None,
    column: Annotated[str | None, typer.Option(metavar="HEADING", help="The column that takes the marks.")] = None,
) -> None:
    """Fill in a gradebook, and build Moodle's feedback zip."""
    from riskgrader.cli.teaching import run_export

    run_export(source, gradebook, column)


@app.command("second-marking")
def second_marking(
    folder: Graded,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="N students and the borderlines, not all.")
    ] = None,
    threshold: Annotated[float, typer.Option(metavar="PERCENT", help="Hold marks that differ by more.")] = 20,
    boundaries: Boundaries = "",
    off: Annotated[bool, typer.Option("--off", help="Stop waiting for second marks.")] = False,
    by: By = "",
) -> None:
    """Have written answers marked again, blind."""
    from riskgrader.cli.department import run_second_marking

    run_second_marking(folder, sample, threshold, boundaries, off, by)


@app.command()
def sample(
    folder: Graded,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many submissions.")] = 10,
    boundaries: Boundaries = "",
) -> None:
    """Write a zip of anonymous work, marks and statistics for an external examiner."""
    from riskgrader.cli.department import run_sample

    run_sample(folder, size, boundaries)


@app.command()
def erase(
    folder: Graded,
    student: Student,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    by: By = "",
) -> None:
    """Remove one student from everything in a class's folder, for good."""
    from riskgrader.cli.department import run_erase

    run_erase(folder, student, yes, by)


@app.command()
def carry(
    source: Annotated[Path, typer.Argument(metavar="FROM", help="A class that has been marked.")],
    target: Annotated[Path, typer.Argument(metavar="TO", help="The class that gets them.")],
    by: By = "",
) -> None:
    """Carry rubric items, comments and named mistakes to another class."""
    from riskgrader.cli.department import run_carry

    run_carry(source, target, by)


@app.command()
def answers(
    assignment: Week, data: Data = None, as_json: Json = False, config: Config = None, course: CourseFolder = None
) -> None:
    """Show the reference's answers for the data."""
    from riskgrader.cli.materials import run_answers

    run_answers(assignment, data, config, course, as_json)


@app.command()
def start(
    assignment: Week,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    file_format: Annotated[str, typer.Option("--format", metavar="ipynb|py|qmd")] = "ipynb",
    sample_data: Annotated[bool, typer.Option("--sample-data", help="Add a simulated Returns.csv.")] = False,
    repo: Annotated[bool, typer.Option("--repo", help="Add a README and a GitHub workflow. Needs --kit.")] = False,
    kit: Annotated[str | None, typer.Option(metavar="SOURCE", help="Where pip can install riskgrader from.")] = None,
    config: Config = None,
    course: CourseFolder = None,
) -> None:
    """Write a starter file with every prompt in it."""
    from riskgrader.cli.materials import run_start

    run_start(assignment, folder, config, course, file_format, sample_data, (kit or "") if repo else kit)


@app.command()
def gradescope(
    assignment: Week,
    data: Data = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The zip (ASSIGNMENT-autograder.zip).")] = None,
    config: Config = None,
    course: CourseFolder = None,
) -> None:
    """Build a Gradescope autograder."""
    from riskgrader.cli.materials import run_gradescope

    run_gradescope(assignment, data, config, course, out)


@app.command()
def handout(
    assignment: Week,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")],
    data: Data = None,
    task: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Let students check only this task. May be repeated.")
    ] = None,
    file_format: Annotated[str, typer.Option("--format", metavar="ipynb|py|qmd")] = "ipynb",
    config: Config = None,
    course: CourseFolder = None,
) -> None:
    """Write all that a student needs, with a checker that holds no solutions."""
    from riskgrader.cli.materials import run_handout

    run_handout(assignment, folder, data, config, course, task or [], file_format)


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write.")]) -> None:
    """Start coursework of your own, from a small worked solution."""
    from riskgrader.cli.materials import run_new

    run_new(folder)


@app.command()
def verify(course: CourseFolder = None, data: Data = None, config: Config = None) -> None:
    """Try a course before students do. Exits 1 if something needs mending."""
    from riskgrader.cli.materials import run_verify

    raise typer.Exit(run_verify(course, data, config))


@app.command()
def review(
    folder: Graded,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="By default, any free one.")] = 0,
    no_sandbox: NoSandbox = False,
) -> None:
    """Mark written answers and settle held tasks, in the browser."""
    from riskgrader.desk.serving import serve
    from riskgrader.reports.text import log_safe
    from riskgrader.runner.requests import Sandbox

    sandbox = Sandbox.NONE if no_sandbox else Sandbox.CONFINED
    serve(folder, port, not no_browser, sandbox, lambda line: print(log_safe(line), flush=True))
