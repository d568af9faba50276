"""Inputs that each stand for a kind of wrong mark, with their right results."""

import json

import pytest

from riskgrader.runner.documents import read_document
from riskgrader.runner.program import Submission
from tests.support import ROOT, kinds, mistakes, said

FAULTS = ROOT / "tests" / "faults"
WANTED = {
    f"{family}/{name}": want
    for family in ("running", "verdicts")
    for name, want in json.loads((FAULTS / f"{family}.json").read_text()).items()
}
NEED_THE_SECOND_STACK = ("params-by-position", "pandas2-chained", "fstring312")


@pytest.mark.parametrize("name", WANTED)
def test_each_input_gets_its_right_result(name, grader, worker, real_data, request):
    want, path, beside = WANTED[name], FAULTS / name, {}
    if path.stem in NEED_THE_SECOND_STACK:
        request.getfixturevalue("second_stack")
    if path.is_dir():
        beside, path = {"helpers.ipynb": (path / "helpers.ipynb").read_bytes()}, path / "week10.ipynb"
    submission = Submission(read_document(path.name, path.read_bytes()), beside)
    result = grader("week06" if want["task"].startswith("6") else "week10", real_data).grade(submission, worker, "s")
    (task,) = (task for task in result.tasks if task.id == want["task"])
    outcomes = {"any", "wrong" if task.status != "passed" else "held" if task.review else "passed"}
    outcomes |= {"held"} if task.review else set()
    assert outcomes & set(want["want"].split(" or ")), (task.status, task.review, said(task), result.notes)
    assert "kind" not in want or want["kind"] in kinds(task), said(task)
    assert want.get("not_kind") not in kinds(task), said(task)
    assert "named" not in want or mistakes(task), said(task)
    assert "not_text" not in want or want["not_text"] not in said(task), said(task)
    assert want.get("code", "") in task.code
    assert len(result.notes) == want.get("notes", len(result.notes)), result.notes
