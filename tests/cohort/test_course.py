"""The class's log, what is carried to the next class, which questions worked, and the whole course's mark."""

import csv
from contextlib import closing

import pytest

from riskgrader.cohort.export import export_totals
from riskgrader.cohort.other_marks import read_marks
from riskgrader.common.errors import UsageError
from riskgrader.desk.holds import holds
from riskgrader.model.tasks import Task
from riskgrader.reports.statistics import task_statistics
from tests.cohort.pretend import CODE, LATE, WORDS, PretendClass, work
from tests.support import SIMULATED, write_files


def in_order(text, *parts):
    for part in parts:
        assert part in text, part
        text = text.partition(part)[2]


def test_the_log_has_each_change_and_the_totals_that_it_moved(pretend):
    files = {"s.py": work("Mine."), "t.py": work("Theirs.", 6)}
    pretend.grade(files, "id,submitted\ns,2026-12-05 11:00\nt,2026-12-01 11:00\n", LATE)
    marker = pretend.marker("A").open("t")
    marker.price("Half", 1)
    marker.toggle("Half")
    marker.price("Half", 2)
    marker.do("undo")
    other_data = write_files(pretend.folder, {"other.csv": SIMULATED.read_text() + "\n"}) / "other.csv"
    pretend.grade(files, settings=LATE.replace("= 2\n", "= 3\n"), data=other_data)
    in_order(
        pretend.run("history"),
        *("roster: 2 people", "s: attempt 1 is first seen", "Totals moved (2): s is 8; t is 6"),
        *("A: t: 10.ex3 mark: 1, from Half", "t goes from 6 to 7", "rubric item: Half (+2)", "t goes from 7 to 8"),
        *("A: undid", "t goes from 8 to 7", "late.per_day from 2 to 3", "data: replaced", "(1): s goes from 8 to 7"),
    )


def test_rubric_items_comments_and_named_mistakes_are_carried_and_change_no_mark(pretend, tmp_path):
    unnamed = "held = 1\nunnamed = 1"
    pretend.grade({"Orsk.py": work("Mine.", 0, unnamed), "t.py": work("Theirs.")})
    marker = pretend.marker("A").open("t")
    marker.price("Vague", -0.5)
    marker.price("The null is about", 1)
    marker.do("comment", comment="Name the alternative.")
    marker.open("Orsk").do("comment", comment="See me, Orsk.")
    marker.request(f"/held/{holds(marker.room)[0].id}", {"why": "Adds a margin", "credit": "40"})
    with closing(PretendClass(tmp_path / "next")) as later:
        later.grade(
            {"u.py": work("New.", 0, unnamed), "v.py": work("Marked.")}, settings='[written_points]\n"10.ex3" = 6'
        )
        later.marker("B").open("v").toggle("The null is about")
        before = later.standing("v")
        assert "carried: 1. Comments: 1. Named mistakes: 1." in pretend.run("carry", later.out)
        assert "carried: 0. Comments: 0. Named mistakes: 0." in pretend.run("carry", later.out)
        screen = later.marker("B").open("u").screen
        assert "<span>Vague</span><b>-1</b>" in screen and "Name the alternative." in screen and "Orsk" not in screen
        assert 'value="Adds a margin"' in later.marker("B").request("/held").text
        assert (later.standing("v"), later.standing("u")) == (before, (0, "provisional"))


def test_questions_are_told_apart_and_unmarked_answers_are_not_zeros():
    tasks = [Task(name, "", 10, "") for name in ("good", "also", "backwards", "easy", "half marked")]
    students = [{"good": n, "also": n, "backwards": 2 - n / 5, "easy": 10} for n in range(10)]
    students[0]["half marked"] = students[9]["half marked"] = 8
    good, _, backwards, easy, half = task_statistics(tasks, students)
    assert [row.remark for row in (good, backwards, easy)] == [
        "Separates well",
        "Weaker students did better",
        "Nearly everyone has full marks",
    ]
    assert (good.quartiles, half.mean, half.separation) == ([22.5, 45, 67.5], 80, None)


def test_the_overview_leaves_unmarked_answers_out_of_its_figures(pretend):
    pretend.grade({"s.py": work("Mine."), "t.py": work("Theirs.")})
    pretend.decide("s", "mark", f"{WORDS}=3")
    row = (pretend.out / "index.html").read_text("utf-8").partition('id="questions"')[2].partition(WORDS)[2]
    assert "<td>1</td>\n<td>100%</td>" in row[:120]


def test_an_exam_is_joined_and_the_total_goes_into_a_gradebook(pretend):
    roster = "id,name\n101,Student One\n102,Student Two\n103,Student Three\n"
    pretend.grade({f"{who}.py": work("") for who in (101, 102, 103)}, roster)
    pretend.decide("102", "override", f"{CODE}=5")
    exam = "Student ID;Name;Room;Exam (out of 60)\n102;Two, S;4;45,0\n101;One, S;4;30\n103;Three, S;4;ABS\n"
    book = "Student,ID,SIS User ID,Course total (7)\nPoints Possible,,,20\n" + "".join(
        f"S,{n},10{n},\n" for n in (1, 2, 3)
    )
    folder = write_files(pretend.folder, {"exam.csv": exam, "book.csv": book})
    said = pretend.run("total", folder / "exam.csv", "--weights", "20,80", "--out", totals := folder / "totals.csv")
    assert "out of 60" in said and "103: exam: no mark." in said
    assert [row["total"] for row in csv.DictReader(totals.read_text().splitlines())] == ["42", "61", ""]
    assert "Left out: 103 has no final total." in export_totals(totals, folder / "book.csv", None).remarks
    assert (folder / "course-canvas-upload.csv").read_text().splitlines()[2:] == [
        "S,1,101,8.4",
        "S,2,102,12.2",
        "S,3,103,",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,Exam\n1,120", "not a mark from 0 to 100"),
        ("id,Paper 1,Paper 2\n1,2,3", "--column"),
        ("id,Exam (60)\n1,2", "out of"),
    ],
)
def test_marks_that_could_be_misread_are_refused(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_marks(write_files(tmp_path, {"e.csv": text}) / "e.csv", ())
