"""What is called saved is on disk, and nothing is lost that the kit did not write."""

import sqlite3
import unicodedata
from contextlib import closing

import pytest

from riskgrader.cohort import records as module
from riskgrader.cohort.decisions import Decisions
from riskgrader.errors import UsageError
from tests.cohort.test_marking_day import ONE, graded, out
from tests.support import RIGHT, grade_class, results_in, run, write_files

__all__ = ["graded", "out"]  # Fixtures.


def test_a_save_that_meets_a_reader_is_refused_and_the_next_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "WAIT_SECONDS", 0.05, raising=False)
    with closing(module.Records(path := tmp_path / "records.sqlite")) as records:
        decisions = Decisions(records)
        with closing(sqlite3.connect(path)) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM events").fetchall()
            with pytest.raises(UsageError, match="Nothing was saved"), records.together():
                decisions.add("s1", "Q1", "mark", 1)
        with records.together():
            decisions.add("s1", "Q2", "mark", 2)
        assert [decisions.value("s1", task, "mark") for task in ("Q1", "Q2")] == [None, 2]
        with closing(sqlite3.connect(path)) as reader:
            assert reader.execute("SELECT task FROM events").fetchall() == [("Q2",)]


def test_an_emptied_database_is_refused_and_deletes_nothing(out):
    before = results_in(out)
    (out / "records.sqlite").write_bytes(b"")
    done = run("marks", out)
    assert done.returncode == 2 and "Restore it" in done.stderr and results_in(out) == before


def test_an_instructors_own_page_stays_and_a_removed_students_goes(out):
    write_files(out, {"feedback/general remarks.html": "Well done"})
    (out / "results" / f"{ONE}.json").unlink()
    assert run("marks", out).returncode == 0
    assert (out / "feedback" / "general remarks.html").exists() and not (out / "feedback" / f"{ONE}.html").exists()


def test_a_file_name_in_another_unicode_form_removes_nobody(tmp_path):
    grade_class(write_files(tmp_path / "class", {"Zoë.py": RIGHT.text()}), tmp_path / "out")
    (result,) = (tmp_path / "out" / "results").iterdir()
    result.rename(result.with_name(unicodedata.normalize("NFD", result.name)))
    assert run("marks", tmp_path / "out").returncode == 0
    assert "Zoë" in (tmp_path / "out" / "grades.csv").read_text("utf-8-sig")
