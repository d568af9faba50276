"""The labelled set on simulated data, which needs nothing that may not be redistributed."""

import pytest

from tests.support import ROOT, kinds

# For each example: the tasks that must fail, with their kind, and those that follow through from them.
LABELS = {}


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("examples/week*/*.*")), ids=lambda file: f"{file.parent.name}/{file.name}"
)
def test_labels_hold(file, grade):
    result, tasks = grade(file.read_text("utf-8"), file.name, week=file.parent.name)
    found = {task.id: kinds(task) for task in tasks.values() if task.findings and task.status != "missing"}
    assert found == LABELS.get(f"{file.parent.name}/{file.name}", {})
    assert all(tasks[task].status == "passed" for task, seen in found.items() if seen == {"follow-through"})
    assert result.automatic_score > 0 and not result.held
