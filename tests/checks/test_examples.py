"""The labelled set on simulated data, which needs nothing that may not be redistributed."""

import pytest

from tests.support import ROOT, kinds

FOLLOWS = {"follow-through"}
# The kinds of finding on each attempted task that has any. The other examples are right.
LABELS = {
    "week06/constant-mean.qmd": {"6.4": {"method"}, **dict.fromkeys(["6.5", "6.6", "6.7", "6.ex1", "6.ex2"], FOLLOWS)},
    "week06/sigma-in-percent.py": {"6.4": {"units"}, "6.5": FOLLOWS, "6.6": FOLLOWS},
    "week06/wrong-choice.ipynb": {"6.ex1": {"method"}},
    "week10/look-ahead.ipynb": {"10.4": {"look-ahead"}, **dict.fromkeys(["10.8", "10.9", "10.ex4"], FOLLOWS)},
    "week10/sign-and-units.qmd": {"10.4": {"sign"}, "10.5": {"units"}, "10.8": FOLLOWS, "10.9": FOLLOWS},
    "week10/typed-table.py": {"10.8": {"hard-coded"}},
}


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("examples/week*/*.*")), ids=lambda file: f"{file.parent.name}/{file.name}"
)
@pytest.mark.sampled(one_in=3)
def test_labels_hold(file, grade):
    result, tasks = grade(file.read_text("utf-8"), file.name, week=file.parent.name)
    found = {task.id: kinds(task) for task in tasks.values() if task.findings and task.status != "missing"}
    assert found == LABELS.get(f"{file.parent.name}/{file.name}", {})
    assert all(tasks[task].status == "passed" for task, seen in found.items() if seen == {"follow-through"})
    assert result.automatic_score > 0
    assert not [task for task in tasks.values() if task.review and task.status != "missing"]
