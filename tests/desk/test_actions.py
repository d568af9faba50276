"""What the desk's actions do to the records."""

import sqlite3
from contextlib import closing

import pytest

from riskgrader.cohort import records
from riskgrader.desk.holds import holds
from tests.cohort.pretend import WORDS, work


@pytest.fixture
def marker(pretend):
    pretend.grade({"s.py": work("Mine."), "t.py": work("Theirs.")})
    return pretend.marker("A").open("s")


def test_a_deduction_lowers_a_typed_mark_and_taking_it_back_leaves_what_was_there(pretend, marker):
    marker.price("Vague", -0.5)
    seen = []
    for typed in ("", "1"):
        marker.do("give", mark=typed)
        for _ in range(2):
            marker.toggle("Vague")
            seen.append(pretend.words("s").mark)
    assert seen == [2.5, None, 0.5, 1]


def test_undoing_a_reprice_also_reprices_marks_that_were_given_meanwhile(pretend, marker):
    marker.price("Half", 1)
    marker.toggle("Half")
    assert "Marks that follow it: 1" in marker.price("Half", 2)
    pretend.marker("B").open("t").toggle("Half")
    assert "Undone: 10.ex3 rubric item: Half (+2)" in marker.do("undo")
    assert (pretend.words("s").mark, pretend.words("t").mark) == (1, 1)


def test_a_deduction_that_is_repriced_to_nothing_gives_full_marks(pretend, marker):
    marker.price("Vague", -1)
    marker.toggle("Vague")
    marker.price("Vague", 0)
    assert pretend.words("s").mark == 3


def test_answers_that_rest_on_a_deleted_item_wait_again(pretend, marker):
    marker.price("Half", 1)
    marker.toggle("Half")
    assert "wait to be marked again: 1" in marker.do("delete", item=marker.item("Half"))
    assert pretend.standing("s") == (10, "provisional")
    marker.do("undo")
    assert pretend.standing("s") == (11, "final")


def test_an_empty_box_beside_a_blank_answer_gives_no_mark(pretend):
    pretend.grade({"s/w.py": work(""), "s/words.txt": "Here.", "t/w.py": work()})
    marker = pretend.marker("A")
    address = f"/held/{holds(marker.room)[0].id}"
    assert marker.request(address, {f"mark {WORDS}": ""}).status_code == 409 and pretend.words("s").mark is None
    marker.request(address, {"choice": "zero"})
    assert pretend.standing("s") == (10, "final")


def test_undo_says_what_it_undoes_and_does_it_once(pretend, marker):
    marker.do("give", mark="1")
    marker.do("give", mark="2")
    screen = marker.screen
    assert f"Undo {WORDS} mark: 2, for {marker.code('s')}" in screen and "mark: 2" in marker.do("undo")
    marker.screen = screen
    assert "undone already" in marker.do("undo") and pretend.words("s").mark == 1


def test_undo_never_claims_to_undo_what_another_has_changed(pretend, marker):
    marker.do("give", mark="1")
    pretend.marker("B").open("s").do("give", mark="3")
    assert "B has changed" in marker.do("undo") and pretend.words("s").mark == 3


def test_a_students_page_offers_to_undo_only_what_was_done_to_them(marker):
    marker.do("give", mark="1")
    assert ["Undo" in marker.request(f"/student/{marker.code(student)}").text for student in "st"] == [True, False]


def test_an_answer_that_is_open_elsewhere_can_be_marked_and_a_clash_is_shown_beside_it(pretend, marker):
    pretend.marker("Leader").open("s").do("give", mark="2")
    assert "The one from Leader stays" in marker.do("give", mark="1") and "Take 1 from A" in marker.screen
    assert pretend.standing("s") == (12, "provisional")


def test_a_mark_for_words_that_have_just_changed_does_not_reach_the_new_ones(pretend, marker):
    pretend.grade({"s.py": work("New.")})
    assert "has since changed" in marker.toggle("Complete") and pretend.words("s").mark is None
    marker.do("earlier")
    assert pretend.standing("s") == (13, "final")


def test_back_finds_the_last_marked_answer_after_a_reload(marker):
    marker.do("give", mark="1")
    marker.open("t").do("back")
    assert "Mine." in marker.screen


@pytest.mark.parametrize("lock", ["BEGIN", "BEGIN EXCLUSIVE"])
def test_a_locked_database_saves_nothing_and_says_so(pretend, lock, monkeypatch):
    monkeypatch.setattr(records, "WAIT_SECONDS", 0.02)
    pretend.grade({"s.py": work()})
    marker = pretend.marker("A").open("s")
    with closing(sqlite3.connect(pretend.out / "records.sqlite")) as other:
        other.execute(lock).execute("SELECT * FROM events").fetchall()
        assert marker.do("give", mark="1").startswith("Not saved")
    assert marker.do("comment", comment="Kept.") == ""
    assert (pretend.words("s").mark, pretend.words("s").comment) == (None, "Kept.")


def test_nothing_is_marked_without_a_name(pretend, marker):
    marker.name = ""
    assert marker.do("give", mark="1") == "Not saved." and "Your name" in marker.request("/held").text
