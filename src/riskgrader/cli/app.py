"""Parses arguments. Everything else is imported only once a command runs, so that `--help` is instant."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Grades financial-risk coursework: names each mistake, and charges for it once.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Week = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="Such as week06 or week10.")]
Data = Annotated[Path | None, typer.Option(metavar="FILE", help="Returns.csv, if it is not in this folder.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="riskgrader.toml, if it is not in this folder.")]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="Processor time for one submission (240).")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run students' code with your own rights.")]
Student = Annotated[str, typer.Argument(metavar="STUDENT", help="As in the first column of grades.csv.")]
By = Annotated[str, typer.Option(metavar="NAME", help="Who decided, if not your user name.")]
Graded = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote.")]


@app.command()
def check(
    assignment: Week,
    file: Annotated[Path, typer.Argument(help="Your .ipynb, .qmd or .py file.")],
    data: Data = None,
    task: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this task. May be repeated.")] = None,
    as_json: Json = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the feedback page here.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever the file is saved.")] = False,
    github: Annotated[bool, typer.Option("--github", help="Write annotations, a summary and outputs.")] = False,
    pass_mark: Annotated[
        float | None,
        typer.Option(min=0, max=100, metavar="PERCENT", help="Exit 0 from this share of the automatic points."),
    ] = None,
    config: Config = None,
    timeout: Timeout = None,
) -> None:
    """Check your own work. Exits 0 if every task passed, 1 if not."""
    from riskgrader.cli.checking import Display, run_check

    display = Display(as_json, html, github, pass_mark)
    raise typer.Exit(run_check(assignment, file, data, config, timeout, task or [], watch, display))


@app.command()
def grade(
    assignment: Week,
    submissions: Annotated[Path, typer.Argument(help="A folder or zip, with a file or sub-folder per student.")],
    data: Data = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write (ASSIGNMENT-grades).")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Submissions at once (one per core).")] = None,
    timeout: Timeout = None,
    config: Config = None,
    roster: Annotated[Path | None, typer.Option(metavar="GRADEBOOK", help="A CSV of who is in the class.")] = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Grade a class. Run it again to resume, or after late work."""
    from riskgrader.cli.teaching import run_grade
    from riskgrader.cohort.grading import Given

    run_grade(assignment, submissions, Given(data, config, timeout, roster), out, jobs, no_sandbox)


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
) -> None:
    """Write a workbook for each marker."""
    from riskgrader.cli.teaching import run_workbooks

    run_workbooks(folder, markers, split, anonymous)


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
    whole-mark MARK
    """
    from riskgrader.cli.teaching import run_decide

    run_decide(folder, student, decision, value, why, by, no_sandbox)


@app.command()
def history(folder: Graded, student: Student) -> None:
    """List a student's attempts, and all that was decided about them."""
    from riskgrader.cli.teaching import run_history

    run_history(folder, student)


@app.command()
def total(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The folders that `grade` wrote.")],
    weights: Annotated[str, typer.Option(metavar="W,W", help="One for each folder. Equal by default.")] = "",
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write.")] = Path("course-totals.csv"),
) -> None:
    """Join several weeks into a weighted course mark."""
    from riskgrader.cli.teaching import run_total

    run_total(folders, weights, out)


@app.command()
def export(
    folder: Graded,
    gradebook: Annotated[Path | None, typer.Argument(help="From Moodle, Canvas or Blackboard, as CSV.")] = None,
    column: Annotated[str | None, typer.Option(metavar="HEADING", help="The column that takes the marks.")] = None,
) -> None:
    """Fill in a gradebook, and build Moodle's feedback zip."""
    from riskgrader.cli.teaching import run_export

    run_export(folder, gradebook, column)


@app.command()
def answers(assignment: Week, data: Data = None, as_json: Json = False, config: Config = None) -> None:
    """Show the reference's answers for the data."""
    from riskgrader.cli.materials import run_answers

    run_answers(assignment, data, config, as_json)


@app.command()
def start(
    assignment: Week,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    file_format: Annotated[str, typer.Option("--format", metavar="ipynb|py|qmd")] = "ipynb",
    sample_data: Annotated[bool, typer.Option("--sample-data", help="Add a simulated Returns.csv.")] = False,
    repo: Annotated[bool, typer.Option("--repo", help="Add a README and a GitHub workflow. Needs --kit.")] = False,
    kit: Annotated[str | None, typer.Option(metavar="SOURCE", help="Where pip can install riskgrader from.")] = None,
    config: Config = None,
) -> None:
    """Write a starter file with every prompt in it."""
    from riskgrader.cli.materials import run_start

    run_start(assignment, folder, config, file_format, sample_data, (kit or "") if repo else kit)


@app.command()
def gradescope(
    assignment: Week,
    data: Data = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The zip (ASSIGNMENT-autograder.zip).")] = None,
    config: Config = None,
) -> None:
    """Build a Gradescope autograder."""
    from riskgrader.cli.materials import run_gradescope

    run_gradescope(assignment, data, config, out)


def main() -> None:
    from riskgrader.errors import UsageError

    # The matrices are tiny, so more threads only cost time; and the students' process has one too.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", lambda **_: None)(errors="replace")  # Windows pipes cannot show every name.
    try:
        app(prog_name="riskgrader")
    except (UsageError, OSError) as error:
        from riskgrader.reports.text import log_safe

        is_file_error = isinstance(error, OSError) and error.filename
        message = (
            f"{getattr(error, 'filename', '')}: {getattr(error, 'strerror', '')}." if is_file_error else str(error)
        )
        print("Error: " + "\n  ".join(map(log_safe, message.splitlines())), file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        if os.environ.get("RISKGRADER_DEBUG"):
            raise
        advice = "This is a fault of the kit, not of the work. Set RISKGRADER_DEBUG=1 for details to report."
        print(f"Error: riskgrader failed ({type(error).__name__}). {advice}", file=sys.stderr)
        sys.exit(2)
