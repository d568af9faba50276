"""Labelled work under the students' own names, and named work with its names taken away."""

import json
import re

import pytest

from benchmarks.own_names import compare
from riskgrader.builtin import COURSE
from tests.checks.test_course import LABELLED
from tests.support import ROOT, SAMPLED, kinds, said

FOLDER = ROOT / "tests" / "submissions" / "own-names"
KNOWN = json.loads((FOLDER / "known-differences.json").read_text("utf-8"))
BLIND = [
    pytest.param(labels.parent / name, label, id=f"{labels.parent.name}-{name}")
    for labels in sorted(FOLDER.glob("*/labels.json"))
    for name, label in json.loads(labels.read_text("utf-8")).items()
][::SAMPLED]
NAMES = {name for settings in COURSE.weeks.values() for task in settings().tasks() for name in task.names}


@pytest.mark.parametrize(("file", "label"), BLIND)
def test_labels_hold(file, label, grade, real_data):
    result, _ = grade(file.read_text("utf-8"), file.name, week=file.parent.name, data=real_data)
    differences = {
        task.id for measure, holds, task in compare(result, label) if not holds and "not held" not in measure
    }
    assert differences == KNOWN.get(f"{file.parent.name}/{file.name}", {}).keys()


@pytest.mark.parametrize("week", ["week06", "week10"])
def test_the_shared_samples_get_their_labels(week, grade, shared, real_data):
    for name, label in json.loads((shared / "own-names" / "labels.json").read_text("utf-8")).items():
        if name.startswith(week):
            file = shared / "own-names" / name
            result, tasks = grade(file.read_text("utf-8"), file.name, week=week, data=real_data)
            for task_id, verdict in label.items():
                task = tasks[task_id]
                allowed = {"right": ("passed", "manual"), "wrong": ("partial", "failed"), "not a": ("missing",)}
                assert task.status in allowed[verdict[:5]], (name, task_id, said(task))
                assert not verdict.startswith("wrong") or any(finding.mistake for finding in task.findings), (
                    name,
                    task_id,
                )
            assert not result.held, name


def without_names(file):
    """Keys and keyword arguments are left alone."""

    def renamed(code):
        pattern = rf"(?<![\w\"'.])({'|'.join(NAMES)})\b(?![\"'])(?!=[^=])"
        return re.sub(pattern, lambda name: f"my{sum(map(ord, name[1]))}{name[1][0]}", code)

    if file.suffix != ".ipynb":
        return renamed(file.read_text("utf-8"))
    notebook = json.loads(file.read_text("utf-8"))
    cells = [cell | {"source": renamed("".join(cell["source"]))} for cell in notebook["cells"]]
    return json.dumps(notebook | {"cells": cells})


@pytest.mark.parametrize(("file", "label"), [case for case in LABELLED if case.id.startswith("labelled")][::SAMPLED])
def test_verdicts_survive_the_loss_of_the_names(file, label, grade, real_data):
    _, tasks = grade(without_names(file), file.name, week=file.parent.name, data=real_data)
    allowed = KNOWN.get(f"stripped/{file.parent.name}/{file.name}", {})
    passing = [task for task in (*label["right"], *label["follow"]) if tasks[task].status not in ("passed", "manual")]
    failing = [
        task
        for task, kind in label["wrong"].items()
        if tasks[task].status == "passed" or kind not in kinds(tasks[task])
    ]
    assert {*passing, *failing} == allowed.keys(), [
        (t, tasks[t].status, said(tasks[t]), tasks[t].review) for t in (*passing, *failing)
    ]
