"""The commands that prepare an assignment."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from riskgrader.assignments.config import CONFIG_NAME, assignment_name
from riskgrader.common.files import write_atomically
from riskgrader.courses.finding import assignment_here, course_here, find_data, find_file
from riskgrader.reports.terminal import as_json, say, show_answers
from riskgrader.reports.text import SIMULATED


def run_answers(name: str, data: Path | None, config: Path | None, course: Path | None, wants_json: bool) -> None:
    assignment = assignment_here(name, config, course=course)
    data = find_data(assignment, data)
    with Console(stderr=True).status("Computing"):
        from riskgrader.grader import Grader
        from riskgrader.grading.expected import expected_answers
        from riskgrader.reports.answers import jsonable

        grader = Grader(assignment, data)
        by_task = expected_answers(grader.assignment, grader.suite, grader.market)
        answers = [(task.id, task.title, jsonable(expected)) for task, expected in by_task]
    if wants_json:
        tasks = {task_id: expected for task_id, _, expected in answers}
        print(
            as_json(
                {
                    "format": 1,
                    "assignment": assignment.name,
                    "simulated_data": grader.is_simulated,
                    "tasks": tasks,
                }
            )
        )
    else:
        show_answers(Console(), answers)
        if grader.is_simulated:
            say(Console(), SIMULATED)


def run_start(
    name: str,
    folder: Path,
    config: Path | None,
    course: Path | None,
    file_format: str,
    sample_data: bool,
    kit_source: str | None,
) -> None:
    from riskgrader.hosting.starters import start

    console = Console()
    name = assignment_name(name)
    assignment = assignment_here(name, config, folder, course=course)
    for path in start(assignment, folder, file_format, sample_data, kit_source):
        say(console, f"Wrote {path}")
    if not assignment.is_worked:
        say(console, SIMULATED if sample_data else "Put the course's Returns.csv beside it, if it is not there yet.")
    else:
        say(console, "Its checks read your solution's folder. For students, write a `riskgrader handout` instead.")
    say(console, f"To check your work: riskgrader check {name} {folder / f'{name}.{file_format}'}")


def run_gradescope(name: str, data: Path | None, config: Path | None, course: Path | None, out: Path | None) -> None:
    from riskgrader.grader import Grader
    from riskgrader.hosting.gradescope import autograder_zip
    from riskgrader.model.results import shown, total

    assignment = assignment_here(name, config, course=course)
    data, out, console = find_data(assignment, data), out or Path(f"{assignment.name}-autograder.zip"), Console()
    grader = Grader(assignment, data)  # So that unusable data or settings are refused now, and not for each student.
    write_atomically(out, autograder_zip(assignment, data))
    points = shown(total(*(task.points for task in assignment.tasks)))
    say(console, f"Wrote {out}. Set the autograder's points to {points}. The zip holds the data and the private seed.")
    say(console, "Choose a container with 1.5 GB or more: the default 768 MB may stop work that needs pandas 2.")
    if grader.is_simulated:
        say(console, SIMULATED)


def run_handout(
    name: str,
    folder: Path,
    data: Path | None,
    config: Path | None,
    course: Path | None,
    tasks: Sequence[str],
    file_format: str,
) -> None:
    from riskgrader.hosting.handout import write_handout

    assignment, console = assignment_here(name, config, course=course), Console()
    with Console(stderr=True).status("Working out the answers and mistakes to store"):
        paths, remarks = write_handout(assignment, find_data(assignment, data), folder, tasks, file_format)
    for line in (*(f"Wrote {path}" for path in paths), *remarks):
        say(console, line)


def run_new(folder: Path) -> None:
    from riskgrader.hosting.starters import new_course

    for path in new_course(folder):
        say(Console(), f"Wrote {path}")
    say(Console(), f"The prices are simulated. Try it with: riskgrader verify --course {folder}")


def run_verify(folder: Path | None, data: Path | None, config: Path | None) -> int:
    """With a course folder, its own tasks and their mistakes. Without one, the right answers of the kit's own."""
    from riskgrader.grader import Grader
    from riskgrader.runner.requests import Sandbox
    from riskgrader.runner.worker import Worker
    from riskgrader.verifying.order import tasks_to_verify, trials_by_heading

    course, console, faults = course_here(find_file(config, CONFIG_NAME, [Path()]), folder), Console(), 0
    with Worker(Sandbox.NONE) as worker:
        for name in course.weeks:
            assignment = assignment_here(name, config, course=course.folder)
            if not (tasks := tasks_to_verify(assignment)):
                continue
            given = None if assignment.is_worked else data
            grader = Grader(assignment, find_data(assignment, given, *filter(None, [course.folder])))
            for heading, trials in trials_by_heading(grader, tasks, worker):
                say(console, heading, "bold")
                for trial in trials:
                    _show_trial(console, trial.text, trial.is_fault)
                    if trial.is_fault:
                        faults += 1
    say(console, f"Faults to mend: {faults}." if faults else "The course is ready.", "bold")
    return 1 if faults else 0


def _show_trial(console: Console, text: str, is_fault: bool) -> None:
    indent = 4 if text.startswith(" ") else 2
    if is_fault:
        say(console, f"FAULT: {text}", "red", indent)
    else:
        say(console, text, "yellow" if "Warning:" in text[:12] else "", indent)
