"""Inputs that each stand for a kind of wrong mark, with their right results."""

import json

import pytest

from riskgrader.runner.documents import read_document
from riskgrader.runner.program import Submission
from tests.support import ROOT, grade_class, kinds, marked_lines, mistakes, results_in, said, verdicts

FAULTS = ROOT / "tests" / "faults"
WANTED = {
    f"{family}/{name}": want
    for family in ("answers", "running", "verdicts")
    for name, want in json.loads((FAULTS / f"{family}.json").read_text()).items()
}
NEED_THE_SECOND_STACK = ("params-by-position", "pandas2-chained", "fstring312")


def outcomes(task):
    """The words of `want` that are true of the task."""
    is_passed, is_held = task.status == "passed", bool(task.review)
    words = {
        "any": True,
        "passed": is_passed and not is_held,
        "wrong": not is_passed,
        "held": is_held,
        "attempted": is_held or task.status != "missing",
        "some marks": task.automatic_score > 0,
        "nothing": not task.automatic_score and not mistakes(task),
    }
    return {word for word, is_true in words.items() if is_true}


@pytest.mark.parametrize("name", WANTED)
@pytest.mark.sampled(one_in=6)
def test_each_input_gets_its_right_result(name, grader, worker, real_data, request):
    want, path, beside = WANTED[name], FAULTS / name, {}
    if path.stem in NEED_THE_SECOND_STACK:
        request.getfixturevalue("second_stack")
    if path.is_dir():
        beside, path = {"helpers.ipynb": (path / "helpers.ipynb").read_bytes()}, path / "week10.ipynb"
    submission = Submission(read_document(path.name, path.read_bytes()), beside)
    result = grader("week06" if want["task"].startswith("6") else "week10", real_data).grade(submission, worker, "s")
    (task,) = (task for task in result.tasks if task.id == want["task"])
    assert outcomes(task) & set(want["want"].split(" or ")), (task.status, task.review, said(task), result.notes)
    assert "kind" not in want or want["kind"] in kinds(task), said(task)
    assert want.get("not_kind") not in kinds(task), said(task)
    assert "named" not in want or mistakes(task), said(task)
    assert want.get("not_mistake") not in mistakes(task), said(task)
    advice = " ".join([said(task), *(finding.hint for finding in task.findings)])
    assert "not_text" not in want or want["not_text"] not in advice, advice
    assert "line" not in want or any(want["line"] in line for line in marked_lines(task)), marked_lines(task)
    assert "words" not in want or want["words"] in task.written.text
    assert want.get("code", "") in task.code
    assert len(result.notes) == want.get("notes", len(result.notes)), result.notes


def test_a_library_that_one_student_imports_is_not_there_for_the_next(tmp_path):
    grade_class(FAULTS / "order", tmp_path, "--jobs", 1)
    results = results_in(tmp_path)
    assert results.keys() == {"a_first", "b_other", "c_last"}
    assert verdicts(results["a_first"]) == verdicts(results["c_last"])
    assert results["a_first"]["notes"] == results["c_last"]["notes"]
