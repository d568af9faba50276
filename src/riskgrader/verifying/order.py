"""What `verify` tries, and in which order."""

from collections.abc import Iterable, Iterator, Sequence

from riskgrader.assignments.config import Assignment
from riskgrader.authoring.adding import GROUP
from riskgrader.grader import Grader
from riskgrader.model.tasks import Task
from riskgrader.runner.worker import Worker
from riskgrader.verifying import understanding, verification
from riskgrader.verifying.verification import Trial


def tasks_to_verify(assignment: Assignment) -> list[Task]:
    """Of a week that a course folder adds to, only the folder's own."""
    is_added_to = assignment.course.folder and not assignment.is_worked
    return [task for task in assignment.tasks if task.group == GROUP or not is_added_to]


def trials_by_heading(grader: Grader, tasks: Sequence[Task], worker: Worker) -> Iterator[tuple[str, Iterable[Trial]]]:
    """Each task, and then the assignment as a whole."""
    assignment, exercises = grader.assignment, {exercise.id: exercise for exercise in grader.suite.exercises}
    for task in tasks:
        heading, exercise = f"{task.id} {task.title}", exercises.get(task.id)
        if assignment.is_worked:
            understood = understanding.understood(grader, exercise, task.points) if exercise else ()
            yield heading, [*understood, *understanding.written_part(task)]
        elif exercise:
            yield heading, verification.tried(grader, exercise, with_mistakes=bool(assignment.course.folder))
    yield assignment.name, _of_the_whole(grader, worker)


def _of_the_whole(grader: Grader, worker: Worker) -> Iterator[Trial]:
    if grader.assignment.is_worked:
        yield from understanding.warnings(grader)
        yield understanding.solution_graded(grader, worker)
    yield verification.points_tried(grader)
    yield verification.starter_tried(grader, worker)
