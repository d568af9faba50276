"""`riskgrader handout`: all that a student needs, with a wheel that has the engine and no solution."""

import base64
import hashlib
import io
import json
import pickle
import re
import tomllib
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import tomlkit

from riskgrader import sealed
from riskgrader.assignments.config import CONFIG_NAME, Assignment, assignment_name
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.common.files import PACKAGE, package_files
from riskgrader.courses.finding import handout_heading
from riskgrader.grader import Grader
from riskgrader.grading.quiet import quietly
from riskgrader.hosting import rendered
from riskgrader.hosting.sealing import Sealer
from riskgrader.hosting.starters import FORMATS, data_names, repository, starter, write_new
from riskgrader.model.tasks import Task
from riskgrader.reports.text import SIMULATED
from riskgrader.requirements import requirements

# Only what is listed goes to students, so a new module is withheld until it is added here.
_FOR_STUDENTS = re.compile(
    r"(__init__|grader)\.py|courses/(__init__|finding|folder)\.py|(assignments|common|model|selfcheck)/.*\.py"
    r"|(datafiles|formats|grading|marking|notebook|prose|runner|sealed|checks/judging)/.*\.py|requirements/.*"
    r"|authoring/(__init__|extending|returns|weeks)\.py|cli/(__init__|checking|student)\.py|checks/__init__\.py"
    r"|exercises/(__init__|returns_file|simulate)\.py|reports/(__init__|chart|github|listing|pages|progress|terminal|text)\.py"
    r"|reports/templates/(feedback|findings|hints|notebook|page)\.html|reports/templates/page\.css"
)
_REPLACED = {
    "courses/builtin.py": "from riskgrader.sealed import sealed_course\n\nCOURSE = sealed_course()\n",
    "__main__.py": "from riskgrader.cli.student import main\n\nmain()\n",
}
_ENTRY_POINTS = """[console_scripts]
riskgrader = riskgrader.cli.student:main
[pytest11]
riskgrader = riskgrader.selfcheck.pytest_plugin
"""


def write_handout(
    assignment: Assignment, data: Path, folder: Path, task_ids: Sequence[str], file_format: str
) -> tuple[list[Path], list[str]]:
    """The files, and what the instructor should know. With no `task_ids`, every task can be self-checked."""
    refuse_unknown([file_format], FORMATS, "a format")
    if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Name a new folder, so that nothing else is handed out with it.")
    wanted = {task.id for task in (assignment.select(task_ids) if task_ids else assignment.with_left_out())}
    grader = Grader(assignment, data)
    with quietly():
        sealer = Sealer(grader, _is_for_students)
        exercises = [each for each in grader.suite.exercises if each.id in wanted and sealer.can_seal(each)]
        content = sealer.sealed(exercises)
    withheld = [task.id for task in assignment.tasks if task.points and task.id not in {each.id for each in exercises}]
    settings, work = _settings_for_students(assignment), f"{assignment.name}.{file_format}"
    about = json.dumps(_about(assignment, settings) | {"checks": hashlib.sha256(content).hexdigest()}).encode()
    stored = {f"sealed/{sealed.ABOUT}": about, f"sealed/{sealed.CHECKS}": content}
    if assignment.is_worked:
        stored[f"sealed/{sealed.DATA}"] = pickle.dumps(grader.market, protocol=4)
    name, wheel = _wheel(stored)
    guide = rendered(
        "guide.md",
        assignment=assignment,
        file=work,
        wheel=name,
        withheld=withheld,
        simulated=grader.is_simulated,
        data=data_names(assignment),
    )
    files: dict[str, str | bytes] = {
        **repository(assignment, work, f"./{name}[classwork]", grader.is_simulated),
        "README.md": guide,
        work: starter(assignment, file_format, has_data=True, wheel=name),
        **grader.market.files,
        CONFIG_NAME: handout_heading(assignment.name) + settings,
        name: wheel,
    }
    remarks = [f"Checked only at grading: {', '.join(withheld)}."] if withheld else []
    if grader.is_simulated:
        remarks.append(SIMULATED)
    if not assignment.is_worked:
        remarks.append("Anyone who can get riskgrader's own repository can still read its solutions to weeks 6 and 10.")
    return write_new(folder, files), remarks


def _is_for_students(module: str) -> bool:
    stem = module.removeprefix("riskgrader.").replace(".", "/")
    is_listed = any(_FOR_STUDENTS.fullmatch(path) for path in (f"{stem}.py", f"{stem}/__init__.py"))
    return module.startswith("riskgrader.") and is_listed


def _settings_for_students(assignment: Assignment) -> str:
    """This week's alone, with no rubric."""
    document, own = tomllib.loads(assignment.source_for_students()), {task.id for task in assignment.with_left_out()}
    own |= {q["id"] for q in document.get("questions", ()) if assignment_name(q["week"]) == assignment.name}
    kept: dict[str, Any] = {
        "leave_out": [task for task in document.get("leave_out", ()) if task in own],
        **{key: document.get(key) for key in (assignment.name, "limits", "credit", "late")},
        "questions": [q for q in document.get("questions", ()) if assignment_name(q["week"]) == assignment.name],
    }
    for key in ("points", "written_points", "prompts"):
        kept[key] = {task: value for task, value in document.get(key, {}).items() if task in own}
    return tomlkit.dumps({key: value for key, value in kept.items() if value})


def _about(assignment: Assignment, settings: str) -> dict[str, Any]:
    def without_answers(task: Task) -> Task:
        written = task.written and replace(task.written, rubric="", model_answer="", items=())
        return replace(task, written=written, topic="", choice=task.choice and "Your choice, in words.")

    return {
        "name": assignment.name,
        "title": assignment.settings.title(),
        "values": dict(assignment.settings),
        "tasks": [asdict(without_answers(task)) for task in assignment.settings.tasks()],
        "days_needed": assignment.settings.days_needed(),
        "renamed": assignment.settings.renamed(),
        "introduction": assignment.settings.introduction(),
        "own_data": assignment.settings.own_data(),
        "data": assignment.course.data(assignment.name).load.__module__,
        "settings": settings,
    }


def _wheel(course: Mapping[str, bytes]) -> tuple[str, bytes]:
    """Written directly, since a build backend would have to be downloaded."""
    kit = {path.relative_to(PACKAGE).as_posix(): path for path in package_files()}
    package = {name: path.read_bytes() for name, path in kit.items() if _FOR_STUDENTS.fullmatch(name)}
    package |= {name: text.encode() for name, text in _REPLACED.items()} | dict(course)
    # The extra is for a repository's workflow, which has to run whatever the student's own Python did.
    needed = [*requirements("checker"), *(f"{line}; extra == 'classwork'" for line in requirements("classwork"))]
    # Each handout is another version, so that pip replaces the one before.
    version = (
        f"{metadata.version('riskgrader')}.post{int(hashlib.sha256(b''.join(package.values())).hexdigest()[:5], 16)}"
    )
    lines = [
        "Metadata-Version: 2.1",
        "Name: riskgrader",
        f"Version: {version}",
        "Requires-Python: >=3.11",
        "License: MIT",
        "Provides-Extra: classwork",
    ]
    info = f"riskgrader-{version}.dist-info"
    files = {f"riskgrader/{name}": content for name, content in package.items()} | {
        f"{info}/METADATA": "\n".join([*lines, *(f"Requires-Dist: {line}" for line in needed), ""]).encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nGenerator: riskgrader\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": _ENTRY_POINTS.encode(),
    }
    digests = {
        name: base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        for name, content in files.items()
    }
    record = [f"{name},sha256={digests[name]},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(wheel := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return f"riskgrader-{version}-py3-none-any.whl", wheel.getvalue()
