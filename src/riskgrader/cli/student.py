"""The command that students have. What it needs is imported only once it runs, so that `--help` is instant."""

import atexit
import gc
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

Week = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="Such as week10, or the name of a worked solution.")]
Data = Annotated[Path | None, typer.Option(metavar="FILE", help="Returns.csv, if it is not in this folder.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="riskgrader.toml, if it is not in this folder.")]
CourseFolder = Annotated[
    Path | None, typer.Option("--course", metavar="FOLDER", help="Worked solutions or exercises of your own.")
]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="Processor time for one submission (240).")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


@app.command()
def check(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Such as week10. A handout knows its own.")
    ] = None,
    file: Annotated[Path | None, typer.Argument(help="Your .ipynb, .qmd or .py file, if there are several.")] = None,
    data: Data = None,
    task: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this task. May be repeated.")] = None,
    explain: Annotated[
        str | None,
        typer.Option(metavar="TASK", help="Check this task, and say which value was taken as your answer and why."),
    ] = None,
    as_json: Json = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the feedback page here.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever the file is saved.")] = False,
    github: Annotated[bool, typer.Option("--github", help="Write annotations, a summary and outputs.")] = False,
    pass_mark: Annotated[
        float | None,
        typer.Option(min=0, max=100, metavar="PERCENT", help="Exit 0 from this share of the automatic points."),
    ] = None,
    config: Config = None,
    course: CourseFolder = None,
    timeout: Timeout = None,
) -> None:
    """Check your own work. Exits 0 if every task passed, 1 if not."""
    from riskgrader.cli.checking import Display, run_check, what_to_check

    assignment, file = what_to_check(assignment, file, config, course)
    display = Display(as_json, html, github, pass_mark, explain)
    raise typer.Exit(run_check(assignment, file, data, config, course, timeout, task or [], watch, display))


@app.command()
def hint(
    task: Annotated[str, typer.Argument(metavar="TASK", help="Such as 10.5.")],
    step: Annotated[int, typer.Argument(min=1, metavar="[STEP]", help="How many of its hints to show.")] = 1,
    course: CourseFolder = None,
) -> None:
    """Show the first steps towards a task."""
    from riskgrader.cli.checking import run_hint

    run_hint(task, step, course)


def main() -> None:
    from riskgrader.common.errors import UsageError

    # The matrices are tiny, so more threads only cost time; and the students' process has one too.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", lambda **_: None)(errors="replace")  # Windows pipes cannot show every name.
    # Importing the libraries makes many objects and little garbage, so collecting often only costs time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Or Python would spend a third of a second tidying them up as it exits.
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
