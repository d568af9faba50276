"""New points and credit are applied without running anybody's code, and give what a fresh grading gives."""

import shutil
from contextlib import contextmanager
from unittest import mock

import pytest

from riskgrader.cohort import grading, pool
from riskgrader.cohort.deciding import decide
from riskgrader.cohort.folder import open_store
from riskgrader.grading import second_stack
from riskgrader.model.results import Result
from tests.support import PANDAS, PLAIN, RIGHT, SIMULATED, grade_class, results_in, write_files

pytestmark = pytest.mark.sampled(one_in=3)

INTERPOLATED = ("10.4", ', interpolation="lower"', "")
WORK = {
    "right.py": RIGHT.text() + "\n# Answer 10.ex3: The null is that the rate is right.\n",
    # One mistake is repeated in a later task, and a table has a row that is wrong for no known reason.
    "mistaken.py": PANDAS.only("10.ex4")
    .edited(INTERPOLATED, ("10.ex4", *INTERPOLATED[1:]), ("10.8", "sum() / 4000", "sum() / 3137"))
    .text(),
    "in-words.py": PANDAS.only("10.8").text() + "\n# %%\n# Exercise 2\n# All three forecast too little risk here.\n",
    "other-week.py": PLAIN.only("6.5").text(),
    "empty.ipynb": "",
}
REPRICED = """
[points]
"10.4" = 12.5
"10.8" = 7
"10.ex2" = 5
[written_points]
"10.ex2" = 2
[credit]
interpolated-quantile = {}
""".format


@contextmanager
def noting_runs():
    """Gives the students whose work is graded within it."""
    run, grade = [], pool.Job.grade
    with mock.patch.object(pool.Job, "grade", lambda job, *work: run.append(work[0].student) or grade(job, *work)):
        yield run


def graded(folder, settings="", *options):
    """The students who were run."""
    write_files(folder, {"settings.toml": settings})
    with noting_runs() as run:
        grade_class(folder / "class", folder / "out", "--config", folder / "settings.toml", *options)
    return run


def outputs(folder):
    return results_in(folder / "out"), (folder / "out" / "grades.csv").read_text("utf-8")


def task_of(folder, student, task_id):
    return next(task for task in results_in(folder / "out")[student]["tasks"] if task["id"] == task_id)


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    write_files(folder / "class", WORK)
    graded(folder)
    with open_store(folder / "out") as store, store.acting():
        decide(store, "right", "mark", "10.ex3=2", "")
        decide(store, "mistaken", "override", "10.4=9", "Allowed.")
        decide(store, "mistaken", "override", "10.5=8", "Copied.")
    return folder


def test_the_results_are_those_of_a_fresh_grading_and_nothing_is_run(marked, tmp_path):
    again, fresh = (shutil.copytree(marked, tmp_path / name) for name in ("again", "fresh"))
    assert task_of(marked, "mistaken", "10.8")["parts"] and task_of(marked, "mistaken", "10.8")["unnamed_points"]
    for credit, status in ((1, "passed"), (0, "failed"), (0.4, "partial")):
        assert graded(again, REPRICED(credit)) == []
        assert task_of(again, "mistaken", "10.4")["status"] == status
    with mock.patch.object(grading, "rescored", return_value=None):
        assert len(graded(fresh, REPRICED(0.4))) == len(WORK)
    assert outputs(again) == outputs(fresh)
    assert task_of(again, "in-words", "10.ex2")["written"]["max_score"] == 7
    assert task_of(again, "right", "10.ex3")["score"] == 2
    assert task_of(again, "mistaken", "10.5")["override"] and task_of(again, "mistaken", "10.4")["earlier_override"]
    assert graded(again) == [] and task_of(again, "mistaken", "10.4")["score"] == 9


@pytest.mark.parametrize(
    "settings", ['leave_out = ["10.4"]', '[points]\n"10.4" = 0', '[written_points]\n"10.ex3" = 0', "[week10]\np = 0.02"]
)
def test_a_change_that_can_alter_what_is_found_or_charged_runs_the_work(settings, tmp_path):
    write_files(tmp_path / "class", {"a.py": RIGHT.text()})
    graded(tmp_path)
    assert graded(tmp_path, settings) == ["a"]


def test_work_with_another_file_pinned_is_run(tmp_path):
    write_files(tmp_path / "class", {"a/one.py": RIGHT.text(), "a/two.py": "x = 1", "b/one.py": RIGHT.text()})
    graded(tmp_path)
    with open_store(tmp_path / "out") as store, store.acting():
        decide(store, "a", "pin-file", "two.py", "")
    assert graded(tmp_path, REPRICED(0.5)) == ["a"]


@pytest.mark.parametrize("second_is_better", [False, True])
def test_work_is_run_if_the_scores_chose_between_two_stacks(second_is_better, tmp_path):
    def on_the_second_stack(python, terms, submission, student, only):
        better = Result.model_validate(results_in(tmp_path / "out")["b"])
        return better.model_copy(update={"student": student, "tasks": better.tasks if second_is_better else []})

    write_files(tmp_path / "class", {"b.py": RIGHT.text()})
    graded(tmp_path)
    write_files(tmp_path / "class", {"a.py": RIGHT.edited(("10.4", "y.rolling", "(y + 0 * y[0]).rolling")).text()})
    with (
        mock.patch.object(second_stack, "_IS_NEWER", True),
        mock.patch.object(second_stack, "second_python", return_value=tmp_path),
        mock.patch.object(second_stack, "_graded", on_the_second_stack),
    ):
        assert graded(tmp_path) == ["a"] and results_in(tmp_path / "out")["a"]["fingerprint"]
        assert graded(tmp_path, REPRICED(0.5)) == ["a"]


def test_work_is_run_if_the_scores_choose_between_two_forms_of_the_data(tmp_path):
    saved = SIMULATED.read_text("utf-8").replace(",", ";")
    write_files(tmp_path, {"class/a.py": RIGHT.edited(INTERPOLATED).text(), "Returns.csv": saved})
    graded(tmp_path, "", "--data", tmp_path / "Returns.csv")
    assert graded(tmp_path, REPRICED(1), "--data", tmp_path / "Returns.csv") == ["a"]
