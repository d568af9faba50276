"""A mark, a comment or a time stays with the work that it was given for."""

import base64
import json

import pytest
from openpyxl import load_workbook

from tests.cohort.pretend import CODE, LATE, WORDS, type_in, work


def test_an_old_workbook_cannot_touch_new_words(pretend):
    pretend.grade({"s.py": work("First.")})
    pretend.decide("s", "mark", f"{WORDS}=2")
    old = type_in(pretend.copy("old"), "s", 0.5, "On the first.")
    pretend.grade({"s.py": work("Second.")})
    pretend.marker("A").open("s").do("give", mark="2")
    assert "They do not count for it: 10.ex3 for s" in pretend.fold(old)
    assert (pretend.words("s").mark, pretend.words("s").comment, pretend.standing("s")) == (2, "", (12, "final"))
    pretend.decide("s", "pin-attempt", 1)
    assert (pretend.words("s").mark, pretend.words("s").comment) == (0.5, "On the first.")


def test_a_workbook_for_work_that_can_no_longer_be_graded_still_folds_in(pretend):
    pretend.grade({"s.py": work(), "t.py": work("Other.")})
    old = type_in(type_in(pretend.copy("old"), "s", 1), "t", 2)
    pretend.grade({"s.py": " "})
    pretend.fold(old)
    pretend.decide("s", "pin-attempt", 1)
    assert (pretend.words("s").mark, pretend.words("t").mark) == (1, 2)


def test_a_new_override_in_an_old_workbook_is_for_the_old_code(pretend):
    pretend.grade({"s.py": work(score=2)})
    book = load_workbook(old := pretend.copy("old"))
    for cell, value in zip(book["Overrides"][4], ("s", CODE, 5, "Nearly."), strict=False):
        cell.value = value
    book.save(old)
    pretend.grade({"s.py": work(score=10)})
    pretend.fold(old)
    task = pretend.results()["s"].tasks[0]
    assert (task.score, task.earlier_override.mark) == (10, 5)


def test_a_comment_never_replaces_another_markers_unseen(pretend):
    pretend.grade({"s.py": work()})
    old = type_in(pretend.copy("old"), "s", comment="From the workbook.")
    first, second = pretend.marker("A").open("s"), pretend.marker("B").open("s")
    first.do("comment", comment="From A.")
    assert "The one from A stays" in second.do("comment", comment="From B.") and "Clash" in pretend.fold(old)
    task = pretend.results()["s"].tasks[1]
    assert task.written.comment == "From A." and "From B." in task.review and "From the workbook." in task.review


def test_a_new_attachment_has_no_mark_and_a_pin_brings_back_the_old_ones(pretend):
    pretend.grade({"s/w.py": work(""), "s/words.txt": "First.", "t/w.py": work()})
    pretend.decide("s", "mark", f"{WORDS}=3")
    (pretend.out / "attachments/s/mine.txt").write_text("The instructor's own.")
    pretend.grade({"s/w.py": work(""), "s/other.txt": "Second."})
    assert pretend.standing("s") == (10, "provisional") and pretend.words("s").earlier_mark == 3
    pretend.decide("s", "mark", f"{WORDS}=1")
    pretend.decide("s", "pin-attempt", 1)
    assert pretend.standing("s") == (13, "final")
    assert sorted(path.name for path in (pretend.out / "attachments/s").iterdir()) == ["mine.txt", "words.txt"]


@pytest.mark.parametrize(
    ("before", "after", "standing"),
    [
        (work("", 0, "held = 1\nx = 1"), work("", 0, "held = 1\nx = 2"), (0, "provisional")),
        (work("", 0, "held = 1"), work("", 0, "held = 1\n# A remark."), (6, "final")),
        (work("", 0, "another_task = 1"), work("", 0, "another_task = 2"), (6, "final")),
    ],
)
def test_an_override_outlasts_only_changes_that_cannot_bear_on_it(pretend, before, after, standing):
    pretend.grade({"s.py": before})
    pretend.decide("s", "override", f"{CODE}=6")
    pretend.grade({"s.py": after})
    assert pretend.standing("s") == standing


def test_a_whole_mark_is_for_one_attempt(pretend):
    pretend.grade({"s.txt": "No code."})
    pretend.decide("s", "whole-mark", 30)
    pretend.grade({"s.txt": "Other words, and no code."})
    assert pretend.standing("s") == (None, "not graded")


def test_attachments_with_one_name_a_mention_in_a_comment_and_pasted_pictures_all_count(pretend):
    picture = base64.b64encode(b"picture").decode()
    cells = [
        {"cell_type": "code", "source": "score = 10  # See a.pdf\nsave('plot.png')", "metadata": {}, "outputs": []},
        {"cell_type": "markdown", "source": "Answer: ", "metadata": {}, "attachments": {"i": {"image/png": picture}}},
    ]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    pretend.grade({"s/w.ipynb": notebook, "s/one/a.pdf": "1", "s/two/a.pdf": "2", "s/plot.png": "3", "t.py": work()})
    kept = {path.name: path.read_text() for path in (pretend.out / "attachments/s").iterdir()}
    assert kept == {"a.pdf": "1", "a (2).pdf": "2", "picture from cell 2.png": "picture"}


EARLY, LATER = "id,submitted\ns,2026-12-04 11:00\n", "id,submitted\ns,2026-12-06 11:00\n"
FIRST, SECOND = {"s.py": work("")}, {"s.py": work("", extra="x = 1")}


@pytest.mark.parametrize(
    ("gradings", "standing"),
    [
        ([(SECOND, LATER), (FIRST, EARLY)], (6, "final")),
        ([(SECOND, LATER), (SECOND, EARLY)], (6, "final")),
        ([(SECOND, EARLY)], (10, "provisional")),
        ([(SECOND, EARLY), (SECOND, LATER)], (6, "final")),
        ([(FIRST, LATER)], (10, "provisional")),
        ([(FIRST, LATER), (SECOND, LATER)], (6, "final")),
    ],
)
def test_an_older_or_newer_worksheet_neither_removes_nor_invents_a_penalty(pretend, gradings, standing):
    pretend.grade(FIRST, EARLY, LATE)
    for files, roster in gradings:
        pretend.grade(files, roster)
    assert pretend.standing("s") == standing
    if len(gradings) > 1:
        pretend.decide("s", "pin-attempt", 1)
        assert pretend.standing("s") == (10, "final")


def test_keeping_work_as_graded_ends_a_hold_on_lateness(pretend):
    pretend.grade(FIRST, settings=LATE)
    assert pretend.decide("s", "settle", "work") == "The work is taken as on time."
    assert pretend.standing("s") == (10, "final")
