"""Group work that Moodle downloads once for each member."""

import csv

import pytest

from riskgrader.cohort.export import export_class
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.roster import Roster, people_in
from riskgrader.cohort.tables import parse_table
from tests.cohort.test_downloads import handins
from tests.support import grade_class, results_in, zipped

MEMBERS = [("Team-A", "Student One", 11), ("Team-A", "Student Two-Three", 12), ("Blue", "Student Four", 13)]
WORKSHEET = "Identifier,Full name,Group,Grade,Maximum Grade\n" + "".join(
    f"Participant {number},{name},{group},,100\n" for group, name, number in MEMBERS
)


def folders(members, work=lambda group: f"name = {group!r}"):
    return {f"{group}-{name}_{number}_assignsubmission_file_/w.py": work(group) for group, name, number in members}


@pytest.mark.parametrize("has_roster", [False, True])
def test_each_member_gets_the_groups_mark(tmp_path, has_roster):
    (download := tmp_path / "moodle.zip").write_bytes(zipped(folders(MEMBERS)))
    (worksheet := tmp_path / "worksheet.csv").write_text(WORKSHEET)
    grade_class(download, out := tmp_path / "out", *(["--roster", worksheet] if has_roster else []))
    assert set(results_in(out)) == {"Team-A", "Blue-Student Four_13"}
    export_class(out, worksheet, None)
    rows = csv.DictReader((out / "moodle-upload.csv").read_text("utf-8").splitlines())
    assert [row["Grade"] for row in rows] == ["0", "0", "0"]


def test_two_groups_with_the_same_work_stay_two(tmp_path):
    members = [(f"Team-{'AB'[number % 2]}", f"Student {number}", number) for number in range(4)]
    assert set(handins(tmp_path, folders(members, lambda group: "x = 1"))) == {"Team-A", "Team-B"}


def test_students_with_hyphens_in_their_names_are_no_group(tmp_path):
    names = ["Student-One_1", "Student-Two_2", "Student Three_3"]
    assert set(handins(tmp_path, {f"{name}_assignsubmission_file/w.py": "x = 1" for name in names})) == set(names)


def test_a_plain_roster_finds_members_by_their_group():
    roster = Roster(people_in(parse_table(b"name,group\nStudent One,Red\nStudent Two,Red\nStudent Four,Blue\n")))
    owners = [("Red", "11+12"), ("Blue-Student Four", "13"), ("Other-Student Four", "14")]
    assert [roster.whose(Owner(name, "moodle", number)) for name, number in owners] == [[0, 1], [2], []]
