import pytest
from openpyxl import load_workbook

from riskgrader.cohort.sampling import BOUNDARIES, spread
from riskgrader.common.errors import UsageError
from tests.cohort.pretend import WORDS, type_in, work

FILES = {"s.py": work("Mine."), "t.py": work("Theirs."), "blank.py": work("")}


@pytest.fixture
def marked(pretend):
    pretend.grade(FILES)
    for student in "st":
        (first := pretend.marker("Anne").open(student)).do("give", mark="2.37")
        first.do("comment", comment="From the first marker.")
    pretend.run("second-marking")
    return pretend


def test_the_second_marker_sees_no_first_mark_on_any_marking_page(marked):
    second = marked.marker("Bo", is_second=True).open("s")
    paths = [f"/{page}/{round_}{WORDS}" for page in ("mark", "answers") for round_ in ("", "second:")]
    pages = [
        second.screen,
        marked.marker("Bo").open("s").screen,
        *(second.request(path).text for path in (*paths, "/held", "/moderation")),
    ]
    assert not [page for page in pages if "2.37" in page or "From the first" in page]
    assert [marked.standing(student)[1] for student in ("s", "blank")] == ["provisional", "final"]


def test_close_marks_leave_the_first_and_others_are_held_until_they_are_agreed(marked):
    for student, mark in (("s", "2"), ("t", "1")):
        marked.marker("Bo", is_second=True).open(student).do("give", mark=mark)
    assert [marked.standing(student) for student in "st"] == [(12.37, "final"), (12.37, "provisional")]
    assert "The agreed mark of 10.ex3 is 1.5" in marked.decide("t", "settle", f"{WORDS}=1.5", who="Bo")
    second = marked.words("t").second
    assert (marked.standing("t"), second.first_mark, second.first_by, second.mark) == ((11.5, "final"), 2.37, "Anne", 1)
    assert all(line in marked.run("history", "t") for line in ("Anne: 10.ex3 mark: 2.37", "Bo: 10.ex3 second mark: 1"))
    assert "Bo" not in (marked.out / "feedback/t.html").read_text("utf-8")
    marked.marker("Anne").open("t").toggle("Complete")
    assert marked.standing("t") == (13, "provisional")


def test_nobody_gives_both_marks(marked):
    own = marked.marker("anne", is_second=True)
    assert "for another marker" in own.request(own.path).text
    with pytest.raises(UsageError, match="somebody else"):
        marked.decide("s", "second-mark", f"{WORDS}=2", who="anne")


def test_second_marks_come_from_workbooks_that_show_no_first_one(marked):
    marked.run("workbooks", "Anne", "Bo", "--second")
    path, code = marked.out / "workbooks/Bo (second marks).xlsx", marked.marker("Bo").code
    cells = [cell.value for sheet in load_workbook(path) for row in sheet for cell in row]
    assert "Mine." in cells and not {2.37, "From the first marker.", "s"} & set(cells)
    type_in(type_in(path, code("s"), 0.5, "Too vague."), code("t"), items="a")
    marked.fold()
    first, second = (marked.words(student) for student in "st")
    assert (first.mark, first.comment, first.second.comment) == (2.37, "From the first marker.", "Too vague.")
    assert (first.second.is_disputed, second.second.mark, second.second.by) == (True, 3, "Bo")
    book = load_workbook(marked.out / "marking.xlsx")
    assert "Bo gave 0.5" in book["Held"]["D4"].value
    book["Held"]["E4"] = 1
    book.save(marked.out / "marking.xlsx")
    marked.fold()
    assert marked.standing("s") == (11, "final")


def test_a_sample_has_every_borderline_and_only_it_waits(pretend):
    pretend.grade({f"s{score:02}.py": work(f"Words {score}.", score) for score in range(11)})
    for student in pretend.results():
        pretend.decide(student, "mark", f"{WORDS}=0")
    pretend.run("second-marking", "--sample", 3, "--boundaries", "7.5")
    waiting = [student for student, result in pretend.results().items() if result.standing != "final"]
    assert waiting == ["s04", "s06", "s07", "s08", "s09", "s10"]
    pretend.run("second-marking", "--off")
    assert {result.standing for result in pretend.results().values()} == {"final"}


def test_a_sample_is_spread_over_every_band_and_both_ends():
    percentages = {f"s{number}": 65 + number / 100 for number in range(200)} | {
        "a": 3,
        "b": 45,
        "c": 55,
        "d": 71,
        "e": 99,
    }
    chosen = spread(percentages, 9, BOUNDARIES)
    assert len(chosen) == 9 and set("abcde") <= set(chosen)


def test_a_workbook_gives_rubric_items_that_follow_a_reprice(pretend):
    pretend.grade(FILES)
    pretend.marker("A").open("s").price("Vague", -0.5)
    book = type_in(type_in(pretend.copy("one"), "s", items="B, d"), "t", items="D")
    assert "D: Vague (-0.5)" in load_workbook(book)[WORDS]["B3"].value
    pretend.fold(book)
    pretend.marker("A").open("s").price("Vague", -1)
    assert (pretend.words("s").mark, pretend.words("t").mark, pretend.words("t").items) == (0.5, 2, ["Vague (-1)"])
    with pytest.raises(UsageError, match="cell D8: the items come to 3"):
        pretend.fold(type_in(pretend.copy("two"), "s", 1, items="A"))
