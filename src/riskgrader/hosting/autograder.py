"""What runs inside Gradescope's container, once for each submission."""

import json
import os
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from riskgrader.assignments.config import CONFIG_NAME, assignment_from
from riskgrader.cohort.archives import folder_members
from riskgrader.cohort.handins import Handin
from riskgrader.cohort.platforms import Claim, Owner
from riskgrader.cohort.pool import Job, Setup, UnconfinedError
from riskgrader.cohort.store import ClassRecord
from riskgrader.common.files import write_atomically
from riskgrader.courses.folder import course_in
from riskgrader.model.results import Result, shown
from riskgrader.reports.text import SIMULATED, headline, log_safe, task_as_text
from riskgrader.runner.requests import DATA_NAME, Sandbox

_MOST_SECONDS = 200  # Half a processor, and ten minutes by the clock, leave room for no more.


def grade(root: Path) -> Result:
    record = ClassRecord.model_validate_json((root / "source" / "class.json").read_bytes())
    course = course_in(folder if (folder := root / "source" / "course").is_dir() else None)
    assignment = assignment_from(record.assignment, (root / "source" / CONFIG_NAME).read_text("utf-8"), course)
    limits = replace(assignment.limits, seconds=min(assignment.limits.seconds, _MOST_SECONDS))
    hidden = (root / "source", root / "results")
    setup = Setup(
        replace(assignment, limits=limits), root / "source" / DATA_NAME, record.seed, Sandbox.CONFINED, hidden
    )
    try:
        job = Job(setup)
    except UnconfinedError:
        if sys.platform != "linux" or os.geteuid():
            raise
        job = Job(replace(setup, sandbox=Sandbox.OTHER_USER))
    owner = Owner("submission")
    files = tuple(
        (Claim(owner, member.path), member) for member in folder_members(root / "submission", root / "results")
    )
    with closing(job):
        return job.grade(Handin(owner.name, owner, tuple(f for f in files if f[1].refusal != "is empty")), "")


def as_gradescope(result: Result) -> dict[str, Any]:
    """Only the automatic points: written answers are for Gradescope's own manual grading."""
    lines = [headline(result), result.problem] if result.problem else []
    lines += [*result.notes, *([SIMULATED] if result.simulated_data else [])]
    tests = [
        {
            "number": task.id,
            "name": task.title,
            "score": task.automatic_score,
            "max_score": task.automatic_max,
            "status": "passed" if task.status == "passed" else "failed",
            "output": task_as_text(task),
            "extra_data": {
                "status": task.status,
                "review": task.review,
                "kinds": [finding.kind for finding in task.findings],
            },
        }
        for task in result.tasks
        if task.status != "manual"
    ]
    if tests:
        lines.append(f"{shown(result.automatic_score)} of {shown(result.automatic_max)} automatic points.")
    if held := [task.id for task in result.held]:
        lines.append(f"Held for a person to look at, so these marks may change: {', '.join(held)}.")
    return {
        "score": result.automatic_score,
        "output": "\n".join(map(log_safe, lines)),
        "output_format": "text",
        "tests": tests,
        "extra_data": {"graded": not result.problem, "attention": result.attention},
    }


def main(root: Path) -> None:
    result = grade(root)
    write_atomically(root / "results" / "results.json", json.dumps(as_gradescope(result), allow_nan=False))
    print(
        "\n".join(map(log_safe, [*result.attention, *(f"{task.id}: {task.review}" for task in result.held)]))
    )  # Only instructors see standard output.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
