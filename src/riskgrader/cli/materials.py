"""The commands that make things to hand out: `answers`, `start` and `gradescope`."""

from pathlib import Path

from rich.console import Console

from riskgrader.config import assignment_here, assignment_name, find_data
from riskgrader.files import write_atomically
from riskgrader.reports.terminal import as_json, say, show_answers
from riskgrader.reports.text import SIMULATED


def run_answers(name: str, data: Path | None, config: Path | None, wants_json: bool) -> None:
    assignment = assignment_here(name, config)
    data = find_data(assignment, data)
    with Console(stderr=True).status("Computing"):
        from riskgrader.grader import Grader
        from riskgrader.reports.answers import jsonable

        grader = Grader(assignment, data)
        answers = [(task.id, task.title, jsonable(expected)) for task, expected in grader.answers()]
    if wants_json:
        tasks = {task_id: expected for task_id, _, expected in answers}
        print(
            as_json(
                {
                    "format": 1,
                    "assignment": assignment.name,
                    "simulated_data": grader.market.is_simulated,
                    "tasks": tasks,
                }
            )
        )
    else:
        show_answers(Console(), answers)
        if grader.market.is_simulated:
            say(Console(), SIMULATED)


def run_start(
    name: str, folder: Path, config: Path | None, file_format: str, sample_data: bool, kit_source: str | None
) -> None:
    from riskgrader.hosting.starters import start

    console = Console()
    name = assignment_name(name)
    for path in start(assignment_here(name, config, folder), folder, file_format, sample_data, kit_source):
        say(console, f"Wrote {path}")
    say(console, SIMULATED if sample_data else "Put the course's Returns.csv beside it, if it is not there yet.")
    say(console, f"To check your work: riskgrader check {name} {folder / f'{name}.{file_format}'}")


def run_gradescope(name: str, data: Path | None, config: Path | None, out: Path | None) -> None:
    from riskgrader.grader import Grader
    from riskgrader.hosting.gradescope import autograder_zip
    from riskgrader.results import shown, total

    assignment = assignment_here(name, config)
    data, out, console = find_data(assignment, data), out or Path(f"{assignment.name}-autograder.zip"), Console()
    grader = Grader(assignment, data)  # So that unusable data or settings are refused now, and not for each student.
    write_atomically(out, autograder_zip(assignment, data))
    points = shown(total(*(task.points for task in assignment.tasks)))
    say(console, f"Wrote {out}. Set the autograder's points to {points}. The zip holds the data and the private seed.")
    say(console, "Choose a container with 1.5 GB or more: the default 768 MB may stop work that needs pandas 2.")
    if grader.market.is_simulated:
        say(console, SIMULATED)
