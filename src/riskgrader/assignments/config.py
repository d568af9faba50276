"""The optional riskgrader.toml, and the assignment as it stands once that is applied."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, TypeVar
from zoneinfo import available_timezones

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from riskgrader.assignments.course import Course
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.model.results import total
from riskgrader.model.tasks import Settings, Task, Written
from riskgrader.runner.requests import Limits

CONFIG_NAME = "riskgrader.toml"
_SECRET = ("rubric", "model_answer")

_Points = Annotated[float, Field(ge=0, le=1000, strict=True)]
_Model = TypeVar("_Model", bound=BaseModel)


class _Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    seconds: float = Field(default=Limits.seconds, ge=1)
    memory_mb: int = Field(default=Limits.memory_mb, ge=128)
    disk_mb: int = Field(default=Limits.disk_mb, ge=16)


class Late(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    deadline: Annotated[datetime, Field(strict=True)]
    per_day: _Points
    grace_minutes: float = Field(default=0, ge=0, le=10**6)
    cap: _Points | None = None
    timezone: str = ""

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name and name not in available_timezones():
            raise ValueError('it is not a time zone such as "Europe/London"')
        return name


class _Question(BaseModel):
    """A written question: the instructor's own, or a change to one of the course's."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    week: str
    id: str
    points: _Points | None = None
    title: str = ""
    prompt: str = ""
    rubric: str = ""
    model_answer: str = ""


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    course: str = ""  # A folder, relative to this file.
    leave_out: list[str] = []
    points: dict[str, _Points] = {}
    written_points: dict[str, _Points] = {}
    credit: dict[str, Annotated[float, Field(ge=0, le=1, strict=True)]] = {}
    limits: _Limits = _Limits()
    late: Late | None = None
    questions: list[_Question] = []
    prompts: dict[str, str] = {}


@dataclass(frozen=True)
class Assignment:
    name: str
    course: Course
    settings: Settings
    tasks: tuple[Task, ...]
    credit: Mapping[str, float] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    source: str = ""  # The text of the settings file.
    late: Late | None = None

    @property
    def is_worked(self) -> bool:
        """Whether it comes from a worked solution, which brings its own data."""
        return self.settings.own_data() is not None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes it afresh, since its settings are of a class that cannot be pickled."""
        return _remade, (self.name, self.source, self.course, self.limits)

    @property
    def max_score(self) -> float:
        return total(*(task.max_score for task in self.tasks))

    def select(self, task_ids: Iterable[str]) -> tuple[Task, ...]:
        """The tasks with these ids, or all of them if none is given."""
        short = {task.id.partition(".")[2]: task.id for task in self.tasks}  # As in "ex1".
        short |= {task.id.lower(): task.id for task in self.tasks}
        wanted = [short.get(task_id.lower(), task_id) for task_id in task_ids]
        refuse_unknown(wanted, [task.id for task in self.tasks], f"a task of {self.name}")
        return tuple(task for task in self.tasks if not wanted or task.id in wanted)

    def with_left_out(self) -> list[Task]:
        """Every task. Those that are left out have no points."""
        kept = {task.id: task for task in self.tasks}
        usual = [kept.pop(task.id, replace(task, points=0, written=None)) for task in self.settings.tasks()]
        return [*usual, *kept.values()]

    def source_for_students(self, course: str = "") -> str:
        """The settings without the rubrics and model answers, or the comments beside them, and with this `course`."""
        import tomlkit

        document = tomllib.loads(self.source)
        secrets = [question.pop(key, "") for question in document.get("questions", ()) for key in _SECRET]
        if document.pop("course", "") == course and not any(secrets):
            return self.source
        return tomlkit.dumps(({"course": course} if course else {}) | document)


def _remade(name: str, source: str, course: Course, limits: Limits) -> Assignment:
    return replace(assignment_from(name, source, course), limits=limits)


def assignment_name(typed: str) -> str:
    """`week6`, `Week 06` and `6` all mean `week06`."""
    number = re.fullmatch(r"(?i)(?:w|week)?[ _-]?(\d\d?)", typed.strip())
    return f"week{int(number[1]):02}" if number else typed


def assignment_from(name: str, source: str, course: Course) -> Assignment:
    document = tomllib.loads(source)
    refuse_unknown([name], list(course.weeks), "an assignment")
    if course.sealed_settings is not None:
        if name in document and document[name] != tomllib.loads(course.sealed_settings).get(name, {}):
            raise UsageError(f"its [{name}] settings are not the ones that this handout was made for.")
        document = tomllib.loads(source := course.sealed_settings)
    weeks = {week: _validated(model, document.pop(week, {}), week) for week, model in course.weeks.items()}
    file = _validated(_File, document, "")
    refuse_unknown((assignment_name(question.week) for question in file.questions), list(weeks), "an assignment")
    names_tasks = file.prompts or file.leave_out or file.points or file.written_points or file.questions
    needed = weeks if names_tasks else [name]  # A week's tasks are slow to import.
    asked = {week: _with_questions(week, weeks[week].tasks(), file.questions) for week in needed}
    _refuse_unknown_tasks(file, [task for tasks in asked.values() for task in tasks])
    tasks = tuple(_repointed(task, file) for task in asked[name] if task.id not in file.leave_out)
    if not any(task.max_score for task in tasks):
        raise UsageError(f"no task of {name} is left with any points.")
    limits = Limits(**file.limits.model_dump())
    return Assignment(name, course, weeks[name], tasks, file.credit, limits, source, file.late)


def _refuse_unknown_tasks(file: _File, every_task: list[Task]) -> None:
    refuse_unknown(file.prompts, [task.id for task in every_task], "a task")
    refuse_unknown(file.leave_out, [task.id for task in every_task], "a task")
    refuse_unknown(file.points, [task.id for task in every_task if task.points], "a task with an automatic part")
    refuse_unknown(file.written_points, [task.id for task in every_task if task.written], "a task with a written part")


def _with_questions(week: str, usual: Iterable[Task], questions: Iterable[_Question]) -> list[Task]:
    tasks, seen = {task.id: task for task in usual}, set()
    number = next(iter(tasks)).partition(".")[0]
    for question in (question for question in questions if assignment_name(question.week) == week):
        is_an_id = question.id in tasks or re.fullmatch(rf"{number}\.[a-z0-9_]{{1,20}}|[A-Z]+\d+[a-z]?", question.id)
        if not is_an_id or question.id in seen:
            raise UsageError(
                f'"{question.id}" must be used once, and be an id such as "{number}.basel", in lower case.'
            )
        seen.add(question.id)
        task = tasks.get(question.id) or Task(question.id, "A written question", 0, "", is_the_instructors=True)
        if not (task.written or (question.points and question.prompt)):
            raise UsageError(f"the new question {question.id} needs its points and a prompt.")
        old = task.written or Written(0, "", "", "")
        if question.prompt:  # The old rubric and model answer are for another question.
            old = Written(old.points, "", "", "")
        written = Written(
            old.points if question.points is None else question.points,
            question.prompt or old.question,
            question.rubric or old.rubric,
            question.model_answer or old.model_answer,
            old.forbidden_phrase,
            () if question.rubric else old.items,
        )
        tasks[question.id] = replace(task, title=question.title or task.title, written=written)
    return list(tasks.values())


def _repointed(task: Task, file: _File) -> Task:
    points = total(file.written_points.get(task.id, task.written.points)) if task.written else 0
    written = replace(task.written, points=points) if task.written and points else None
    return replace(
        task,
        points=total(file.points.get(task.id, task.points)),
        written=written,
        prompt=file.prompts.get(task.id, task.prompt),
    )


def _validated(model: type[_Model], table: Any, section: str) -> _Model:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise UsageError("; ".join(_explain(fault, section) for fault in error.errors()) + ".") from error


def _explain(fault: Any, section: str) -> str:
    where = ".".join(map(str, filter(None, (section, *fault["loc"]))))
    if fault["type"] == "extra_forbidden":
        return f"{where} is not a setting (docs/settings.md lists them)"
    if where == "late.deadline":
        return "late.deadline needs a date and a time of day, with no quotes, as in 2026-12-04T12:00:00"
    if where.startswith(("points", "written_points", "leave_out")) and isinstance(fault["input"], dict | float):
        return f'{where}: {fault["msg"]} (task ids go in quotes, as in "10.4")'
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}"
