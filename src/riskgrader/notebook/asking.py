"""Works out which assignment and task a student means."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from riskgrader.assignments.config import CONFIG_NAME, Assignment, assignment_name
from riskgrader.assignments.course import Course
from riskgrader.common.errors import UsageError
from riskgrader.courses.finding import assignment_here, course_here, find_file, handed_out_with

_asked_about: list[str] = []  # The assignment of each question in this session.


def folders_of(namespace: Mapping[str, Any]) -> list[Path]:
    """A script's own. A notebook has only the current one."""
    return [Path(namespace["__file__"]).parent] if "__file__" in namespace else []


def meant(
    what: str, namespace: Mapping[str, Any], folders: Sequence[Path], course_folder: Path | None
) -> tuple[Assignment, list[str]]:
    """The assignment, and the task if one was named. `what` may be "10.4", "ex1", "week10" or nothing."""
    config = find_file(None, CONFIG_NAME, [*folders, Path()])
    course = course_here(config, course_folder)
    if course.has_been_replaced():
        raise UsageError("Another checker has been installed since this kernel started. Restart the kernel to use it.")
    name, task = assignment_name(what or handed_out_with(config) or ""), ""
    if name not in course.weeks and (what or not name):
        name, task = _owner(what, namespace, course), re.sub(r"\s", "", what)
    assignment = assignment_here(name, None, *folders, course=course_folder)
    _asked_about.append(assignment.name)
    return assignment, [each.id for each in assignment.select([task])] if task else []


def _owner(task: str, namespace: Mapping[str, Any], course: Course) -> str:
    tasks = {name: {each.id.lower() for each in settings().tasks()} for name, settings in course.weeks.items()}
    owners = [name for name in tasks if task.lower() in tasks[name]]
    if len(owners) == 1:
        return owners[0]
    if owners or not task or re.fullmatch(r"(?i)ex ?\d+", task):
        return assignment_in_hand(namespace, course)
    if re.fullmatch(r"(?i)\d+\..+|week ?\d+", task):  # It may be a question from the settings, or another week's.
        return assignment_name(task.partition(".")[0])
    if len(course.weeks) == 1:
        return next(iter(course.weeks))
    raise UsageError(f'"{task}" is neither a task, such as "10.4", nor an assignment: {", ".join(course.weeks)}.')


def assignment_in_hand(namespace: Mapping[str, Any], course: Course) -> str:
    names_used = {
        name: sum(len(wanted) > 2 and wanted in namespace for task in settings().tasks() for wanted in task.names)
        for name, settings in course.weeks.items()
    }
    by_names = [name for name, count in names_used.items() if count == max(names_used.values())]
    by_files = [name for name in course.weeks if any(Path().glob(f"{name}.*"))]
    for names in (by_names, _asked_about[-1:], by_files):
        if len(names) == 1:
            return names[0]
    raise UsageError('Say which week is meant, as in check("week10") or check("10.ex1").')
