"""Rosters and gradebooks as platforms write them."""

from datetime import datetime

import pytest

from riskgrader.assignments.config import Late
from riskgrader.cohort.decisions import EXTENSION, Decisions
from riskgrader.cohort.lateness import lateness
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.records import Attempt, Records
from riskgrader.cohort.roster import Roster, people_in
from riskgrader.cohort.tables import parse_table
from riskgrader.common.errors import UsageError
from tests.cohort.test_marking_day import filling, student
from tests.support import ROOT

RULES = Late(deadline=datetime(2026, 12, 4, 12), per_day=2, timezone="America/New_York")


def saved(name):
    return (ROOT / "tests" / "faults" / "records" / f"{name}.csv").read_bytes()


@pytest.fixture
def decisions(tmp_path):
    records = Records(tmp_path / "records.sqlite")
    yield Decisions(records)
    records.close()


def penalties(content, decisions):
    people = people_in(parse_table(content))
    attempts = (Attempt(1, "s1", "", {"submitted": person.submitted}, "") for person in people)
    return [
        lateness(RULES, each, [each], decisions, [person]).penalty
        for each, person in zip(attempts, people, strict=True)
    ]


def test_a_time_keeps_its_zone(decisions):
    assert penalties(saved("time-zones"), decisions) == [2, 2, 0]


def test_a_zone_that_could_be_several_is_refused():
    with pytest.raises(UsageError, match=r"IST.*\+01:00"):
        people_in(parse_table(b"id,submitted\ns1,2026-12-04 11:05 IST\n"))


def test_moodles_extensions_and_own_due_dates_are_honoured(decisions):
    third = (
        b'"Participant 13",Three,s3@example.org,Submitted,"4 December 2026, 12:00",,100,Yes,"6 December 2026, 1:05",-'
    )
    assert penalties(saved("moodle-extension") + third, decisions) == [0, 0, 4]


def test_an_extension_never_brings_the_deadline_forward(decisions):
    decisions.add("s1", "", EXTENSION, "2025-12-06T12:00:00", "A slip in the year")
    assert penalties(b"id,submitted\ns1,2026-12-04 11:00\n", decisions) == [0]


def test_groups_whose_names_differ_in_a_dot_are_told_apart():
    roster = Roster(people_in(parse_table(saved("groups-alike"))))
    assert [roster.whose(Owner(name)) for name in ("Group 1.1", "Group 11", "group_1_1")] == [[0], [1], [0]]
    assert roster.whose(Owner("group11", "canvas", "7")) == []


def test_a_german_worksheet_is_a_roster_and_a_gradebook():
    first, _ = people_in(parse_table(saved("moodle-german")))
    assert (first.name, first.platform_id, first.logins) == ("Student One", "11", ["s1@example.org"])
    results = [student("a", platform="moodle", platform_id="11")]
    text = filling(saved("moodle-german"), results, {"a": 7.5}, "Bewertung").content.decode()
    assert ',"7,5","100,00"' in text


def test_a_row_with_no_name_or_id_is_nobody():
    assert len(people_in(parse_table(b"id,name,group\ns1,Student One,A\n,,B\n"))) == 1


def test_canvas_has_no_phantom_students_and_hidden_scores_are_left_alone():
    assert [each.platform_id for each in people_in(parse_table(saved("canvas-hidden-scores")))] == ["501", "502"]
    with pytest.raises(UsageError, match="hidden"):
        filling(saved("canvas-hidden-scores"), [student("ab12")], {"ab12": 50}, None)


def test_blackboards_maximum_is_not_read_from_the_title_and_fields_stay_quoted():
    filled = filling(saved("blackboard-bracket-in-title"), [student("ab12")], {"ab12": 80}, None)
    assert filled.content == saved("blackboard-bracket-in-title").replace(b"Needs Grading", b"16", 1)
