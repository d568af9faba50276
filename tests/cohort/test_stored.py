"""What an earlier release stored opens whole."""

import csv
import json
import shutil
import zipfile
from unittest import mock

import pytest

from riskgrader.cohort import migration
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.history import history_lines
from tests.cohort.pretend import WORDS, type_in
from tests.support import ROOT, grade_class, write_files

STORED = ROOT / "tests" / "cohort" / "stored"


def totals(path):
    return [
        (row["student"], row["score"], row["standing"]) for row in csv.DictReader(path.read_text("utf-8").splitlines())
    ]


def opened(pretend, release):
    pretend.close()  # Its results are real ones.
    shutil.copytree(STORED / release / "marking", pretend.out)
    return pretend


@pytest.mark.parametrize(("release", "student"), [("format-1", "Student Three_103"), ("format-2", "s2")])
def test_it_opens_whole_and_keeps_every_mark_through_a_regrade(pretend, release, student):
    out, expected = opened(pretend, release).out, STORED / release / "grades-after-marks.csv"
    pretend.fold()
    assert (out / "grades.csv").read_text("utf-8") == expected.read_text("utf-8")
    assert json.loads((out / "class.json").read_text())["format"] == 3
    grade_class(STORED / release / "download.zip", out)
    assert totals(out / "grades.csv") == totals(expected)
    with open_store(out) as store:
        assert "Allowed on appeal" in " ".join(history_lines(store, student))


def test_a_migration_that_is_cut_short_can_be_run_again(pretend):
    opened(pretend, "format-2")
    with (
        mock.patch.object(migration, "_with_its_items", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        pretend.fold()
    pretend.fold()
    assert totals(pretend.out / "grades.csv") == totals(STORED / "format-2" / "grades-after-marks.csv")


def test_its_rubric_items_and_comments_are_still_attached(pretend):
    opened(pretend, "format-2").marker("A").open("s2").price("States the null", 2)
    written = next(task.written for task in pretend.results()["s2"].tasks if task.id == WORDS)
    assert (written.mark, written.comment) == (1.5, "No alternative is given.")


def test_its_marks_and_workbooks_stay_with_the_attachment_that_they_were_for(pretend):
    old = type_in(shutil.copy(opened(pretend, "format-2").out / "marking.xlsx", pretend.folder), "s6", 3)
    download = zipfile.ZipFile(STORED / "format-2" / "download.zip")
    files = {name: download.read(name) for name in download.namelist() if "s6/" in name and name[-1] != "/"}
    files = {name: content + b" More." * name.endswith(".txt") for name, content in files.items()}
    grade_class(write_files(pretend.folder / "new", files), pretend.out)
    pretend.fold(pretend.folder / old)
    written = next(task.written for task in pretend.results()["s6"].tasks if task.id == WORDS)
    assert (written.mark, written.earlier_mark) == (None, 3)


def test_a_result_that_was_deleted_before_the_upgrade_is_a_withdrawal(pretend):
    (opened(pretend, "format-2").out / "results" / "s9.json").unlink()
    assert len(pretend.results()) == 7 and "s9" not in pretend.results()
