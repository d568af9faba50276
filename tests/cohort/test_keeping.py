"""Generated files are outputs: nothing is read from their presence, and what is lost is made again."""

import shutil
import unicodedata
from unittest import mock

import pytest

from riskgrader.cohort import grading
from riskgrader.common.errors import UsageError
from riskgrader.desk import serving
from riskgrader.runner.requests import Sandbox
from tests.cohort.pretend import WORDS, work
from tests.support import results_in, write_files

FILES = {"Zoë/w.py": work(), "Zoë/words.txt": "More.", "t/w.py": work("Other.")}
ROSTER = "id\nZoë\nt\n"


def grades(pretend):
    return (pretend.out / "grades.csv").read_text("utf-8-sig")


def test_an_emptied_database_is_refused_and_deletes_nothing(pretend):
    pretend.grade(FILES)
    before = results_in(pretend.out)
    (pretend.out / "records.sqlite").write_bytes(b"")
    with pytest.raises(UsageError, match="Restore it"):
        pretend.fold()
    assert results_in(pretend.out) == before


def test_a_result_that_is_deleted_or_renamed_removes_nobody(pretend):
    pretend.grade(FILES)
    (pretend.out / "results/t.json").unlink()
    (pretend.out / "results/Zoë.json").rename(pretend.out / unicodedata.normalize("NFD", "results/Zoë.json"))
    shutil.rmtree(pretend.out / "attachments")
    pretend.fold()
    assert {"Zoë", "t"} <= results_in(pretend.out).keys() and (pretend.out / "attachments/Zoë/words.txt").exists()


def test_a_withdrawn_student_stays_out_and_an_instructors_own_page_stays(pretend):
    pretend.grade(FILES, ROSTER)
    write_files(pretend.out, {"feedback/general remarks.html": "Well done"})
    pretend.decide("t", "mark", f"{WORDS}=2")
    pretend.decide("t", "withdraw", "yes")
    assert "t is withdrawn" in pretend.grade(FILES, ROSTER) and list(pretend.results()) == ["Zoë"]
    assert sorted(path.stem for path in (pretend.out / "feedback").iterdir()) == ["Zoë", "general remarks"]
    pretend.decide("t", "withdraw", "no")
    assert pretend.standing("t") == (12, "final")


def test_lost_work_and_data_are_kept_again(pretend):
    pretend.grade(FILES)
    for name in ("attempts", "data"):
        shutil.rmtree(pretend.out / name)
    pretend.grade(FILES, settings="[limits]\nseconds = 77", data=None)
    assert [len(list((pretend.out / name).iterdir())) for name in ("attempts", "data")] == [2, 1]
    assert not any(result.review for result in pretend.results().values())


def test_totals_are_brought_up_to_date_after_a_desk_was_killed(pretend):
    pretend.grade(FILES)
    pretend.marker("A").open("t").do("give", mark="2")
    with mock.patch.object(serving, "create_server", side_effect=OSError), pytest.raises(UsageError):
        serving.serve(pretend.out, 0, False, Sandbox.NONE, print)
    assert "t,t,,final,12," in grades(pretend)


def test_totals_agree_with_the_results_of_an_interrupted_grading(pretend):
    pretend.grade(FILES)

    def interrupted(*arguments, graded=grading.graded):
        yield next(graded(*arguments))
        raise KeyboardInterrupt

    with mock.patch.object(grading, "graded", interrupted), pytest.raises(KeyboardInterrupt):
        pretend.grade({"t/w.py": work("Other.", score=3), "Zoë/w.py": work(score=4)})
    assert "t,t,,provisional,3," in grades(pretend)


def test_totals_are_written_while_the_workbook_is_open(pretend):
    pretend.grade(FILES)
    (pretend.out / "~$marking.xlsx").touch()
    pretend.marker("A").open("t").do("give", mark="2")
    pretend.desk.publish()
    assert "t,t,,final,12," in grades(pretend) and "open in Excel" in pretend.desk.unpublished
