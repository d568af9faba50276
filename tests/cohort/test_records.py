"""No mark is lost, misplaced or done by hand."""

import csv
import shutil
import sqlite3
import zipfile

import pytest
from openpyxl import load_workbook

from riskgrader.cohort.roster import people_in
from riskgrader.cohort.tables import parse_table
from riskgrader.common.errors import UsageError
from tests.cohort.test_marking_day import FILES, ONE, TWO, WORKSHEET, download, fold, graded, out, type_in, work
from tests.support import LEAKY, PLAIN, RIGHT, ROOT, grade_class, results_in, run, write_files, zipped

pytestmark = pytest.mark.sampled(one_in=3)

__all__ = ["graded", "out"]  # Fixtures.
PLATFORMS = ROOT / "tests" / "faults" / "platforms"
LATE = "[late]\ndeadline = 2026-12-04T12:00:00\nper_day = 2\ngrace_minutes = 10\ncap = 5\ntimezone = 'Europe/London'"


def said(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def rows(path):
    return {row["student"]: row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}


def task(out, student, task_id):
    return next(task for task in results_in(out)[student]["tasks"] if task["id"] == task_id)


def copy_with(out, folder, cells):
    folder.mkdir()
    shutil.copy(out / "marking.xlsx", folder)
    type_in(folder, cells)
    return folder / "marking.xlsx"


def test_a_clash_keeps_the_stored_mark_lists_both_and_is_settled_in_one_action(out, tmp_path):
    first, second = (copy_with(out, tmp_path / str(mark), {ONE: (mark,)}) for mark in (3, 1))
    comment = copy_with(out, tmp_path / "comment", {ONE: (None, "Well put")})
    assert "is 3, and marking.xlsx from A has 1" in said("marks", out, first, second, comment, "--by", "A")
    held = task(out, ONE, "10.ex3")
    assert (held["written"]["mark"], held["written"]["comment"]) == (3, "Well put") and "has 1" in held["review"]
    assert rows(out / "grades.csv")[ONE]["standing"] == "provisional"
    book = load_workbook(out / "marking.xlsx")
    book["Held"]["E4"] = 2
    book.save(out / "marking.xlsx")
    said("marks", out, first, second)
    assert (task(out, ONE, "10.ex3")["score"], rows(out / "grades.csv")[ONE]["standing"]) == (2, "final")
    history = said("history", out, ONE)
    assert all(words in history for words in ("mark: 3", "clash: mark 1", "mark: 2"))


def test_notes_in_the_workbook_are_never_destroyed(out):
    book = load_workbook(out / "marking.xlsx")
    book.create_sheet("Mine")["A1"] = "note"
    book.save(out / "marking.xlsx")
    fold(out)
    assert "Mine" in load_workbook(out / "marking.xlsx").sheetnames
    said("decide", out, ONE, "mark", "10.ex3=1")
    assert ["Mine" in load_workbook(path).sheetnames for path in (out / "earlier-workbooks").iterdir()] == [True]


@pytest.mark.parametrize("split", ["question", "student"])
def test_anonymous_workbooks_share_out_the_marking(split, out):
    said("workbooks", out, "A", "B", "--split", split, "--anonymous")
    for path in (out / "workbooks").iterdir():
        book = load_workbook(path)
        assert "Student One" not in str([cell.value for sheet in book for row in sheet for cell in row])
        for row in book["10.ex3"].iter_rows(min_row=7) if "10.ex3" in book else ():
            row[3].value = 2 if row[2].value == "The null." else 1
        book.save(path)
    assert fold(out) == {ONE: 16, TWO: 5, "Nobody_99": None}
    assert "Clash" not in said("marks", out)


def test_history_cannot_be_changed(out):
    with pytest.raises(sqlite3.IntegrityError), sqlite3.connect(out / "records.sqlite") as records:
        records.execute("DELETE FROM events")


@pytest.mark.parametrize("options", [[], ["--roster", PLATFORMS / "moodle-groups.csv"]])
def test_a_moodle_groups_mark_reaches_its_own_members(options, tmp_path):
    grade_class(PLATFORMS / "moodle-groups.zip", out := tmp_path / "out", "--jobs", 1, *options)
    said("export", out, PLATFORMS / "moodle-groups.csv")
    sheet = csv.DictReader((out / "moodle-upload.csv").read_text("utf-8-sig").splitlines())
    assert [row["Grade"] for row in sheet] == ["4", "0", "4", "0"]
    feedback = zipfile.ZipFile(out / "moodle-feedback.zip")
    assert ["Team A" in feedback.read(name).decode() for name in sorted(feedback.namelist())] == [True, False] * 2


def test_canvas_members_get_their_groups_mark_from_a_roster(tmp_path):
    grade_class(PLATFORMS / "canvas-groups.zip", out := tmp_path / "out", "--jobs", 1)
    assert "Left out: Student, A2 (502)" in said("export", out, PLATFORMS / "canvas-groups.csv")
    (roster := tmp_path / "r.csv").write_text("login,group\nl501,Team A\nl502,Team A\nl503,Team B\nl504,Team B\nl9,C\n")
    grade_class(PLATFORMS / "canvas-groups.zip", out, "--roster", roster)
    assert "l9 handed in nothing" in said("export", out, PLATFORMS / "canvas-groups.csv")
    assert [line.split(",")[-2] for line in (out / "canvas-upload.csv").read_text().splitlines()[2:]] == list("4400")
    assert {name: row["score"] for name, row in rows(out / "grades.csv").items()} == {
        "l501": "4",
        "l502": "4",
        "l503": "0",
        "l504": "0",
        "l9": "",
    }


def test_a_class_remembers_its_data_and_settings(tmp_path):
    first = write_files(tmp_path / "first", {"riskgrader.toml": 'leave_out = ["10.ex6"]', "in/a.py": RIGHT.text()})
    second = write_files(tmp_path / "second", {"riskgrader.toml": '[points]\n"10.4" = 5', "in/b.py": RIGHT.text()})
    grade_class(first / "in", out := tmp_path / "out", cwd=first)
    assert "was not used" in said("grade", "week10", "in", "--out", out, cwd=second)
    assert {(result["score"], result["max_score"]) for result in results_in(out).values()} == {(14, 91)}
    assert "points.10.4 from its default to 5" in said(
        "grade", "week10", "in", "--out", out, "--config", "riskgrader.toml", cwd=second
    )
    assert {(result["score"], result["max_score"]) for result in results_in(out).values()} == {(9, 95)}


def test_an_older_download_replaces_nothing_and_a_pin_holds(out, tmp_path):
    grade_class(download(tmp_path, FILES | {TWO: work(RIGHT, "Better.")}), out)
    assert "Attempt 2 is later" in " ".join(grade_class(download(tmp_path, FILES), out).stdout.split())
    assert results_in(out)[TWO]["score"] == 14
    said("decide", out, TWO, "pin-attempt", 1)
    grade_class(download(tmp_path, FILES | {TWO: work(RIGHT, "Better still.")}), out)
    assert results_in(out)[TWO]["score"] == 4


def test_a_doubtful_choice_of_file_is_held_and_a_pinned_file_stays(tmp_path):
    files = {
        "s/one.py": RIGHT.text(),
        "s/two.py": LEAKY.text() + "x = 'a little more code than the other'",
        "t.py": "x = 1",
    }
    grade_class(write_files(tmp_path / "in", files), out := tmp_path / "out", "--jobs", 1)
    assert (results_in(out)["s"]["file"], rows(out / "grades.csv")["s"]["standing"]) == ("two.py", "provisional")
    said("decide", out, "s", "pin-file", "one.py")
    grade_class(tmp_path / "in", out, "--timeout", 100, "--jobs", 1)
    assert (results_in(out)["s"]["file"], rows(out / "grades.csv")["s"]["standing"]) == ("one.py", "final")


def test_late_work_keeps_everybodys_label(tmp_path):
    grade_class(
        write_files(tmp_path / "in", {"Lee/a.py": work(RIGHT, "Mine."), "b/a.py": "x = 1"}),
        out := tmp_path / "out",
        "--jobs",
        1,
    )
    said("decide", out, "Lee", "mark", "10.ex3=3")
    grade_class(PLATFORMS / "one-late-student.zip", out)
    (late := tmp_path / "late.zip").write_bytes(zipped({"Lee/a.py": work(RIGHT, "Mine."), "lee/a.py": "x = 2"}))
    grade_class(late, out)
    scores = {student[:4]: result["score"] for student, result in results_in(out).items()}
    assert scores == {"Lee": 17, "b": 0, "s17": 4, "lee_": 0}


def test_blanks_beside_an_attachment_are_held(tmp_path):
    grade_class(write_files(tmp_path / "in", {"s/a.py": RIGHT.text(), "s/words.pdf": "%PDF"}), out := tmp_path / "out")
    assert (
        "words.pdf" in task(out, "s", "10.ex3")["review"] and rows(out / "grades.csv")["s"]["standing"] == "provisional"
    )
    assert (out / "attachments" / "s" / "words.pdf").read_text() == "%PDF"


def test_long_online_text_and_anonymous_text_entries_are_read(out, tmp_path):
    type_in(out, {ONE: (3,)})
    (sheet := tmp_path / "w.csv").write_text(WORKSHEET.replace("kept", "x" * 200_000), "utf-8")
    assert "Entered 1 marks" in (report := said("export", out, sheet)) and "worksheet first" in report
    (path := tmp_path / "c.zip").write_bytes(zipped({"anon_aB3_text.html": "<p>", "anon_cD4_77_w.py": "x = 1"}))
    grade_class(path, tmp_path / "canvas", "--jobs", 1)
    assert results_in(tmp_path / "canvas").keys() == {"anon_aB3", "anon_cD4"}


def test_lateness_extensions_adjustments_and_whole_marks_survive_a_regrade(tmp_path):
    times = {"a": "2026-12-04 12:09", "b": "2026-12-04 12:11", "c": "2026-12-05T14:00+01:00", "d": "2027-01-01 09:00"}
    times |= {"e": "", "f": "2026-12-01 09:00"}
    roster = "id,submitted\n" + "".join(f"{who},{time}\n" for who, time in times.items())
    folder = write_files(
        tmp_path, {f"in/{who}.py": RIGHT.text() * (who != "f") for who in times} | {"r.csv": roster, "l.toml": LATE}
    )
    grade_class(folder / "in", out := folder / "out", "--config", folder / "l.toml", "--roster", folder / "r.csv")
    assert [row["score"] for row in rows(out / "grades.csv").values()] == ["14", "12", "10", "9", "14", ""]
    assert "cannot be told" in rows(out / "grades.csv")["e"]["attention"]
    for decision in (
        "b waive yes",
        "c extend 2026-12-05T12:30",
        "a adjust -1.5",
        "f whole-mark 40",
        "e submitted 2026-12-01T10:00",
    ):
        said("decide", out, *decision.split(), "--why", "Agreed by the office")
    grade_class(folder / "in", out, "--timeout", 100)
    assert [(row["score"], row["standing"]) for row in rows(out / "grades.csv").values()] == [
        (score, "final") for score in ("12.5", "14", "12", "9", "14", "40")
    ]
    assert all("Agreed by the office" in (out / "feedback" / f"{who}.html").read_text("utf-8") for who in "abcf")


def test_an_early_extension_and_a_typed_time_outlast_the_roster(tmp_path):
    roster = "name,id,submitted\nStudent A,a,2026-12-06 09:00\nStudent B,b,2026-12-08 09:00\n"
    folder = write_files(
        tmp_path, {"in/a.py": RIGHT.text(), "late/b.py": RIGHT.text(), "r.csv": roster, "l.toml": LATE}
    )
    grade_class(folder / "in", out := folder / "out", "--config", folder / "l.toml", "--roster", folder / "r.csv")
    said("decide", out, "a", "submitted", "2026-12-04T11:00")
    said("decide", out, "b", "extend", "2026-12-10", "--why", "Illness")
    assert run("decide", out, "a", "override", "10.4", "--why", "No mark is given").returncode == 2
    grade_class(folder / "late", out, "--roster", folder / "r.csv")
    assert [(row["name"], row["score"]) for row in rows(out / "grades.csv").values()] == [
        ("Student A", "14"),
        ("Student B", "14"),
    ]


def test_weeks_are_joined_by_identity_and_never_by_a_shared_name(tmp_path):
    for week, text, ids in (("week10", RIGHT.text(), (1, 2, 3)), ("week06", PLAIN.only("6.4").text(), (9, 8, 7))):
        names = {
            f"{name}_{number}": text for name, number in zip(("Student A", "Student A", "Student B"), ids, strict=True)
        }
        grade_class(download(tmp_path, names), tmp_path / week, "--jobs", 1, week=week)
    said("total", tmp_path / "week10", tmp_path / "week06", "--weights", "75,25", cwd=tmp_path)
    assert sorted(row["total"] for row in rows(tmp_path / "course-totals.csv").values()) == ["", "", "", "", "13.5"]


def test_blackboard_gets_an_export(tmp_path):
    grade_class(
        write_files(
            tmp_path / "in", {f"W_{who}_attempt_2026-10-05-09-30-00_w.py": RIGHT.text() for who in ("ab1", "cd2")}
        ),
        out := tmp_path / "out",
        "--jobs",
        1,
    )
    book = '"Last Name","First Name","Username","Week 10 [Total Pts: 50 Score] |123"\nOne,Student,cd2,Needs Grading\n'
    (path := tmp_path / "gc.csv").write_text(book)
    said("export", out, path)
    assert (out / "blackboard-upload.csv").read_text().splitlines()[1] == '"One","Student","cd2","7"'


def test_work_is_regraded_once_its_library_is_there(tmp_path):
    grade_class(write_files(tmp_path / "in", {"s.py": f"import rare_library\n{RIGHT.text()}"}), out := tmp_path / "out")
    assert "Graded 0" in grade_class(tmp_path / "in", out).stdout
    library = write_files(tmp_path / "libraries", {"rare_library.py": ""})
    assert "Graded 1" in grade_class(tmp_path / "in", out, PYTHONPATH=str(library)).stdout


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffName;Email;Group\r\nStudent One;s1@example.org;A\r\n;;\r\n",
        "Class list\n\nFirst name,Surname,E-mail,Team\n Student , One,s1@example.org,A\n",
        "name\temail\tgroup\nStudent One\ts1@example.org\tA",
    ],
)
def test_a_roster_is_read_as_people_save_it(text):
    (person,) = people_in(parse_table(text.encode()))
    assert (person.name, person.logins, person.group) == ("Student One", ["s1@example.org"], "A")


@pytest.mark.parametrize(("time", "cause"), [("04/12/2026 10:00", "day or the month"), ("2026-12-04", "time of day")])
def test_an_ambiguous_time_is_refused(time, cause):
    with pytest.raises(UsageError, match=cause):
        people_in(parse_table(f"id,submitted\na,{time}".encode()))


def test_a_worksheet_with_a_row_of_totals_is_still_moodles_and_a_reordered_one_is_refused():
    (person,) = people_in(parse_table(b"Identifier,Full name,Grade\nParticipant 7,Student One,3\nTotal,,3"))
    assert (person.platform, person.platform_id) == ("moodle", "7")
    with pytest.raises(UsageError, match="must be the first"):
        parse_table(b"Full name,Identifier,Grade\nStudent One,Participant 7,3")
