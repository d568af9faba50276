"""Labelled work under the students' own names, and named work with its names taken away."""

import json
import re
from functools import cache

import pytest

from benchmarks.own_names import compare
from riskgrader.courses.builtin import COURSE
from tests.checks.test_course import LABELLED
from tests.support import ROOT, kinds, said

FOLDER = ROOT / "tests" / "submissions" / "own-names"
BLIND = {
    f"{labels.parent.name}/{name}": label
    for labels in sorted(FOLDER.glob("*/labels.json"))
    for name, label in json.loads(labels.read_text("utf-8")).items()
}
NAMED = {
    f"{case.values[0].parent.name}/{case.values[0].name}": case.values
    for case in LABELLED
    if case.id.startswith("labelled")
}
NAMES = {name for settings in COURSE.weeks.values() for task in settings().tasks() for name in task.names}

# Where the label is right and the kit is not, by file and task.
KIT_IS_WRONG = {
    ("week06/b03.py", "6.ex5"): "A fit to MCD that is labelled MSFT is held, but the mistake is not named.",
    ("week06/b03.py", "6.ex7"): "A fit by a likelihood written by hand is not recognised, so the task is held.",
    ("week06/a05.py", "6.ex4"): "Wrong autocorrelations, printed one by one, are held but not named.",
    ("week06/a08.ipynb", "6.ex6"): "The wrong APARCH figures are held but not named.",
    ("week06/d08.ipynb", "6.ex2"): "Right figures are held against those of an earlier fit with a constant mean.",
    ("week10/c06.qmd", "10.ex4"): "A right series is held against a look-ahead one that is kept beside it.",
    ("week06/b04.ipynb", "6.ex3"): "The answer starts with Q4, meaning a quarter, and goes to 6.ex4.",
    ("week10/c06.qmd", "10.ex3"): "Words under a heading that names no exercise are not placed under the task.",
}
KIT_IS_WRONG_WITHOUT_NAMES = {
    ("week06/s15.py", "6.ex1"): "The same table is printed for JPM and AAPL with no label, so the task is held.",
    ("week10/s21.ipynb", "10.5"): "A multiple of the variance that is never used is held, and not named.",
    ("week10/s36.py", "10.ex6"): "A rolling series that is frozen between refits is held, and not found.",
}


def expected_failures(reasons):
    return [
        pytest.param(*key, marks=pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))
        for key, reason in reasons.items()
    ]


def account(task):
    return f"{task.status}: {said(task)} {task.review}"


@pytest.fixture(scope="module")
def differences(grade, real_data):
    """The tasks of a file on which the kit and the label disagree."""

    @cache
    def differences(name):
        file = FOLDER / name
        result, _ = grade(file.read_text("utf-8"), file.name, week=file.parent.name, data=real_data)
        compared = compare(result, BLIND[name])
        return {
            task.id: (measure, account(task))
            for measure, holds, task in compared
            if not holds and "not held" not in measure
        }

    return differences


@pytest.mark.parametrize("name", list(BLIND))
@pytest.mark.sampled(one_in=18)
def test_labels_hold(name, differences):
    unexpected = {task: why for task, why in differences(name).items() if (name, task) not in KIT_IS_WRONG}
    assert not unexpected, str(unexpected)


@pytest.mark.parametrize(("name", "task"), expected_failures(KIT_IS_WRONG))
@pytest.mark.sampled(one_in=6)
def test_the_hard_labels_hold(name, task, differences):
    assert task not in differences(name)


@pytest.mark.parametrize("week", ["week06", "week10"])
@pytest.mark.sampled(one_in=2)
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


@pytest.fixture(scope="module")
def differences_without_names(grade, real_data):
    @cache
    def differences(name):
        file, label = NAMED[name]
        _, tasks = grade(without_names(file), file.name, week=file.parent.name, data=real_data)
        changed = label.get("without_names", {})
        holds = {
            task: tasks[task].status != "passed" and kind in kinds(tasks[task]) for task, kind in label["wrong"].items()
        }
        holds |= {
            task: tasks[task].is_settled for task in (*label["right"], *label["follow"], *changed.get("right", ()))
        }
        holds |= {task: not tasks[task].automatic_score for task in changed.get("unanswered", ())}
        return {task: account(tasks[task]) for task, is_as_labelled in holds.items() if not is_as_labelled}

    return differences


@pytest.mark.parametrize("name", list(NAMED))
@pytest.mark.sampled(one_in=12)
def test_verdicts_survive_the_loss_of_the_names(name, differences_without_names):
    found = differences_without_names(name)
    unexpected = {task: why for task, why in found.items() if (name, task) not in KIT_IS_WRONG_WITHOUT_NAMES}
    assert not unexpected, str(unexpected)


@pytest.mark.parametrize(("name", "task"), expected_failures(KIT_IS_WRONG_WITHOUT_NAMES))
def test_the_hard_verdicts_survive_the_loss_of_the_names(name, task, differences_without_names):
    assert task not in differences_without_names(name)
