import shutil
import zipfile

import pytest
from openpyxl import load_workbook

from riskgrader.cohort.erasing import erase
from riskgrader.cohort.folder import only_desk
from tests.cohort.pretend import CODE, LATE, files_naming, type_in, work
from tests.cohort.test_any_order import killed_after
from tests.cohort.test_stored import STORED
from tests.support import write_files

PEOPLE = {"Quill Varrick": "", "Tam Orsk": "", "Ione Brask": "Team A", "Rue Dalvo": "Team A", "Noor Absalom": ""}
WORKSHEET = "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (submission)\n" + "".join(
    f"Participant {9001 + at},{name},{name.split()[1].lower()}77@example.org,{group},,100,2026-12-05 11:00\n"
    for at, (name, group) in enumerate(PEOPLE.items())
)
QUILL, TAM, TEAM = "Quill Varrick_9001", "Tam Orsk_9002", "Team A_37"
SHARED = " ".join(f"shared{letter}word" for letter in "abcdefghijklmnopqrstuvwxyz")
TRACES = ("Quill", "Varrick", "_9001", "zebra")


def download(quills):
    files = {f"{QUILL}/w.py": work(f"Zebra {quills} {SHARED}", 4), f"{QUILL}/zebra.txt": "Zebra, by Quill"}
    files |= {f"{TAM}/w.py": work(SHARED, 6), f"{TEAM}/w.py": work("Ours.", 8, "# With Ione Brask")}
    return {name.replace("/", "_assignsubmission_file/"): text for name, text in files.items()}


@pytest.fixture
def used(pretend):
    """Everything that a class can come to hold."""
    pretend.grade({name: text for name, text in download("").items() if "Quill" not in name}, WORKSHEET, LATE)
    pretend.decide(QUILL, "extend", "2026-12-06", "Zebra flu.")
    pretend.grade(download("first"), WORKSHEET)
    pretend.grade(download("second"), WORKSHEET)
    pretend.decide(QUILL, "override", f"{CODE}=5", "Zebra again.")
    pretend.decide(TAM, "adjust", -1, "Shared words with Quill Varrick. Ask Quill.")
    pretend.run("workbooks", "A", "--anonymous")
    book = load_workbook(path := type_in(type_in(pretend.out / "marking.xlsx", QUILL, 1, "Zebra."), TEAM, 2))
    book.create_sheet("Mine").append(["Ask Quill Varrick about it", "A note that stays"])
    book.save(path)
    pretend.fold()
    pretend.run("export", write_files(pretend.folder, {"w.csv": WORKSHEET}) / "w.csv")
    pretend.run("total", "--out", pretend.out / "course-totals.csv")
    write_files(pretend.out, {"sample.zip": "Zebra"})
    pretend.outside = type_in(type_in(pretend.copy("outside"), QUILL, 3), TAM, comment="From outside.")
    type_in(pretend.out / "marking.xlsx", TAM, 2.5)  # Not folded in yet.
    return pretend


def others(pretend):
    return {student: result.score for student, result in pretend.results().items() if student != QUILL}


EXPECTED = {"Noor Absalom_9005": None, TAM: 5.5, TEAM: 8}


def test_no_trace_is_left_and_nobody_else_loses_anything(used):
    code = used.marker("A").code(QUILL)
    used.stop_desk()
    before = {name.partition("/")[0] for name in files_naming(used.out, *TRACES)}
    assert before >= {
        "records.sqlite",
        "attempts",
        "earlier-workbooks",
        "workbooks",
        "similarity.csv",
        "moodle-upload.csv",
    }
    assert "Out of reach" in used.run("erase", "varrick77@example.org", "--yes", "--by", "Clerk")
    assert files_naming(used.out, *TRACES, code) == [] and others(used) == EXPECTED
    assert files_naming(used.out / "earlier-workbooks", "A note that stays")
    assert "Clerk: somebody was erased" in used.run("history")
    used.fold(used.outside)
    assert used.words(TAM).comment == "From outside." and files_naming(used.out, *TRACES) == []


@pytest.mark.parametrize("writes", [0, 2, 5, 8, 12, 16, 20])
def test_a_kill_loses_nobody_else_and_running_it_again_finishes(used, writes):
    with killed_after(writes):
        erase(used.out, QUILL, lambda _: None)
        pytest.fail("It was not killed.")
    erase(used.out, QUILL, lambda _: None)
    assert files_naming(used.out, *TRACES) == [] and others(used) == EXPECTED


def test_a_group_keeps_its_marks_and_copies_that_cannot_be_reached_are_named(used):
    assert "Erase one member at a time" in used.run("erase", TEAM, "--yes", status=2)
    shutil.copy(used.folder / "w.csv", used.out / "mine.csv")
    said = used.run("erase", "Rue Dalvo", "--yes")
    assert files_naming(used.out, "Dalvo") == ["mine.csv"] and "mine.csv" in said and others(used) == EXPECTED
    assert [member.name for member in used.results()[TEAM].members] == ["Ione Brask"]


def test_work_that_names_an_erased_member_is_named(used):
    assert f"(the work of {TEAM})" in used.run("erase", "Ione Brask", "--yes")
    assert "Not eligible" in used.run("sample") and files_naming(used.out, "Brask").count("sample.zip") == 0
    assert "dalvo77@example.org,Rue Dalvo" in (used.out / "grades.csv").read_text("utf-8")


def test_one_member_is_withdrawn_from_a_group_and_then_erased(used):
    used.run("decide", "Rue Dalvo", "withdraw", "yes")
    assert "Dalvo" not in (used.out / "grades.csv").read_text("utf-8") and others(used) == EXPECTED
    used.run("erase", "Rue Dalvo", "--yes")
    assert files_naming(used.out, "Dalvo") == [] and others(used) == EXPECTED


def test_someone_who_handed_in_nothing_is_erased_from_every_roster(used):
    used.decide("Noor Absalom_9005", "whole-mark", 0)
    used.run("erase", "Noor Absalom", "--yes")
    assert files_naming(used.out, "Absalom") == []


def test_a_namesake_stays(pretend):
    files = {f"Tam Orsk_{number}_assignsubmission_file/w.py": work(f"Words of {number}.") for number in (9001, 9002)}
    pretend.grade(files, "Identifier,Full name\nParticipant 9001,Tam Orsk\nParticipant 9002,Tam Orsk\n")
    type_in(pretend.out / "marking.xlsx", TAM, 2)
    pretend.run("erase", "Tam Orsk_9001", "--yes")
    assert files_naming(pretend.out, "_9001", "of 9001") == [] and pretend.standing(TAM) == (12, "final")


def test_it_asks_first_and_waits_for_the_desk_to_stop(pretend):
    pretend.grade({"s.py": work(), "t.py": work()})
    assert "Nothing was erased" in pretend.run("erase", "s", input="\n", status=1)
    with only_desk(pretend.out, ""):
        assert "Stop the desk" in pretend.run("erase", "s", "--yes", status=2)
    pretend.run("erase", "s", input="y\n")
    (kept,) = (pretend.out / "attempts").iterdir()
    assert list(pretend.results()) == ["t"] and zipfile.ZipFile(kept).namelist() == ["0/t.py"]


@pytest.mark.parametrize(
    ("release", "student", "name"),
    [("format-1", "Student Three_103", "Student Three"), ("format-2", "s2", "Student Two")],
)
def test_a_class_from_an_earlier_release_keeps_no_trace(pretend, release, student, name):
    shutil.copytree(STORED / release / "marking", pretend.out)
    pretend.run("erase", student, "--yes")
    assert files_naming(pretend.out, name, "Allowed on appeal") == []
