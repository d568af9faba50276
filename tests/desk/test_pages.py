"""Every other page of the desk, empty and full, in headless Chromium."""

import csv
import zipfile

import pytest
from playwright.sync_api import expect

from tests.cohort.pretend import CODE, LATE, WORDS, type_in, work
from tests.desk.conftest import COMMAND_LINE
from tests.desk.test_marking import press
from tests.support import inaccessible, write_files, zipped

NAMES = ["clash", "doubt", "odd1", "odd2", "attached", "two", "words", "code", "broken", "untimed", "stray", "absent"]
ROSTER = "id,name,submitted\n" + "".join(
    f"{'lost' if name == 'stray' else name},Student {name},{'' if name == 'untimed' else '2026-12-04 11:00'}\n"
    for name in NAMES
)
FILES = {f"{name}/w.py": work("") for name in ("untimed", "stray")} | {
    "clash/w.py": work("Clashing."),
    "doubt/w.py": work("", 10, "held = 1"),
    "odd1/w.py": work("", 0, "held = 1\nunnamed = 1"),
    "odd2/w.py": work("", 0, "held = 1\nunnamed = 1\nx = 2"),
    "attached/w.py": work(""),
    "attached/words.txt": "In the attachment.",
    "two/a.py": work("", 10, "print('the longer')"),
    "two/b.py": work("", 3, "print('other')"),
    "words/w.py": work("Before."),
    "code/w.py": work("", 2),
    "broken/w.ipynb": '{"cells": [ cut short',
}
PAGES = ["/", "/held", "/students", "/moderation", "/add", "/export", "/history"]


@pytest.fixture
def full(pretend):
    pretend.grade(FILES, ROSTER, LATE)
    pretend.decide("words", "mark", f"{WORDS}=2")
    pretend.decide("code", "override", f"{CODE}=5")
    pretend.grade(FILES | {"words/w.py": work("After."), "code/w.py": work("", 9)})
    for student in ("words", "code"):
        pretend.decide(student, "submitted", "2026-12-04T11:30")
    copies = [pretend.copy(name) for name in ("one", "two")]
    pretend.fold(type_in(copies[0], "clash", 3), type_in(copies[1], "clash", 1))
    return pretend


def click(page, words, within="main"):
    """And wait for what it did to be said."""
    page.evaluate("document.querySelector('#said').remove()")
    page.locator(within).get_by_role("button", name=words).click()
    return page.inner_text("#said")


def test_a_class_goes_from_its_holds_to_the_gradebook(full, visit, tmp_path):
    page, visit.delay = visit("/held"), 0.02
    assert not inaccessible(page) and not COMMAND_LINE.search(page.inner_text("body"))
    assert page.locator("[data-kind='changed words'] blockquote").all_inner_texts() == ["Before.", "After."]
    page.fill("[data-kind=doubt] [name=why]", "The plot is fine.")
    click(page, "Take 1")
    assert "Undone: 10.ex3 mark: 1" in click(page, "Undo") and full.words("clash").mark == 3
    click(page, "Keep the stored one")
    click(page, "Keep 10")
    page.fill(f"[data-kind=blank] [name='mark {WORDS}']", "2")
    click(page, "Give the typed marks")
    page.fill("[data-kind=unnamed] [name=why]", "Adds a margin")
    page.fill("[data-kind=unnamed] [name=credit]", "40")
    click(page, "Settle for all 2")
    page.fill("[data-kind=ungraded] [name=value]", "7")
    page.locator("[data-kind=ungraded]").get_by_text("Give this mark").click()
    expect(page.locator("#refused")).to_contain_text("needs a reason")
    page.fill("[data-kind=ungraded] [name=why]", "From a printout.")
    click(page, "Give this mark", "[data-kind=ungraded]")
    page.select_option("[data-kind=work] select", "Student stray_lost")
    for words in ("Grade b.py instead", "Keep the earlier 2", "Use the automatic 9", "It belongs", "Give 0"):
        click(page, "Save" if words == "It belongs" else words, "[data-kind=work]" if words == "It belongs" else "main")
    while page.get_by_text("It was on time").count():
        click(page, "It was on time", "[data-kind=lateness] >> nth=0")
    expect(page.locator("h1")).to_have_text("Held: 0")
    assert "The plot is fine." in visit(f"/student/{full.marker('A').code('doubt')}").inner_text("#history")

    gradebook = "Student,ID,SIS Login ID,Essay (1),Backtest (2)\n" + "".join(
        f"Student {name},{at},{'lost' if name == 'stray' else name},,\n" for at, name in enumerate(NAMES)
    )
    page.get_by_role("link", name="Export").click()
    page.set_input_files("[name=gradebook]", write_files(tmp_path, {"g.csv": gradebook}) / "g.csv")
    page.get_by_role("button", name="Fill in the totals").click()
    page.select_option("[name=column]", "Backtest (2)")
    page.get_by_role("button", name="Fill it in").click()
    page.wait_for_selector("#exported")
    full.decide("clash", "mark", f"{WORDS}=2.5")  # After the link was shown.
    with page.expect_download() as download:
        page.get_by_role("link", name="canvas-upload.csv").click()
    entered = [row["Backtest (2)"] for row in csv.DictReader(download.value.path().read_text().splitlines())]
    assert entered == ["12.5", "10", "4", "4", "12", "3", "12", "9", "7", "10", "10", "0"]


def test_a_class_is_double_marked_agreed_and_sampled(pretend, visit):
    pretend.grade({"s.py": work("Mine."), "t.py": work("Theirs.")})
    leader = visit("/moderation", "Leader")
    assert "Every answer is to have a second mark" in click(leader, "Second-mark every answer")
    for marker, table, keys in (("A", "table >> nth=0", "11"), ("B", "#second table", "10")):
        page = visit("/", marker)
        page.locator(table).get_by_role("link", name=WORDS).first.click()
        for key in keys:
            assert page.inner_text("#mark") == "not marked" and not inaccessible(page)
            press(page, key, "Enter")
    leader.reload()
    assert leader.locator(".agreement >> nth=1 >> td").all_inner_texts() == [
        "A, then B",
        "2",
        "50%",
        "50%",
        "50%",
        "-50%",
    ]
    leader.get_by_text("Marks to be agreed: 1").click()
    leader.wait_for_selector(".both")
    assert leader.locator(".both h3").all_inner_texts() == ["First mark: 3 of 3, from A", "Second mark: 0 of 3, from B"]
    click(leader, "Agree on the second")
    assert sorted(map(pretend.standing, "st")) == [(10, "final"), (13, "final")]
    leader.get_by_role("link", name="Moderation").click()
    leader.get_by_role("button", name="Make the sample").click()
    with leader.expect_download() as download:
        leader.get_by_text("Download sample.zip").click()
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 6


def test_held_opens_when_only_optional_cards_are_left(pretend, visit):
    pretend.grade({"s.py": work("", 0, "unnamed = 1")})
    assert "Their marks stand" in visit("/held").inner_text("main")


def test_late_work_is_added_in_the_browser(pretend, visit, tmp_path):
    pretend.grade({"s.py": work()})
    page = visit("/add")
    for content, said in ((b"not a zip", "#refused"), (zipped({"t.py": work("")}), "#graded")):
        page.set_input_files("[name=download]", write_files(tmp_path, {"late.zip": content}) / "late.zip")
        page.get_by_role("button", name="Add and grade").click()
        assert not COMMAND_LINE.search(page.inner_text(said))
    assert pretend.standing("t") == (10, "final")


def test_files_with_one_name_go_to_the_students_who_are_named(pretend, visit, tmp_path):
    pretend.grade({"s.py": work("", 1)}, "id,name\ns,Student S\nt,Student T\n")
    for student, score in (("Student T_t", 7), ("s", 4)):
        page = visit("/add")
        page.set_input_files("[name=files]", write_files(tmp_path, {"week10.py": work("", score)}) / "week10.py")
        page.select_option("[name=student]", student)
        page.get_by_role("button", name="Add for them").click()
        expect(page.locator("#graded")).to_contain_text(f"came from {student[-1]}", timeout=60_000)
        said = page.inner_text("#graded")
    assert "s goes from 1 to 4" in said and [pretend.standing(student) for student in "st"] == [
        (4, "final"),
        (7, "final"),
    ]


def test_a_students_page_adds_up_and_shows_two_attempts_side_by_side(pretend, visit):
    pretend.grade({"s.py": work("", 4, "first = 1")}, settings=LATE)
    pretend.grade({"s.py": work("", 6, "second = 1")}, "id,submitted\ns,2026-12-05 11:00\n")
    page = visit("/students")
    page.get_by_role("link", name="s", exact=True).click()
    for form, value, why in (("[id^=adjust]", "1.5", "Tidy."), ("[id='override-10.4']", "8", "On appeal.")):
        page.fill(f"{form} [name=value]", value)
        page.fill(f"{form} [name=why]", why)
        click(page, "Save", form)
    assert page.locator("#sum td").all_inner_texts() == ["8", "+1.5", "-2", "7.5"]
    assert "A: 10.4 override: 8 (On appeal.)" in page.inner_text("#history")
    page.get_by_text("See it beside attempt 2").click()
    expect(page.locator("dialog .code .differs")).to_contain_text(["4", "first", "6", "second"], timeout=60_000)


@pytest.mark.parametrize("is_full", [False, True])
def test_every_page_opens_and_is_accessible(pretend, visit, is_full, request):
    request.getfixturevalue("full") if is_full else pretend.grade({"broken.txt": "No code."})
    code = pretend.marker("A").code
    paths = [*PAGES, f"/student/{code('broken')}", f"/work/{code('broken')}", f"/attachments/{code('broken')}"]
    if is_full:
        paths += [f"/mark/{WORDS}?student={code(student)}" for student in ("clash", "words")]
        paths += [f"/answers/{WORDS}", f"/compare/{code('two')}?other=1", f"/attachments/{code('attached')}"]
        paths += [f"/student/{code(student)}" for student in ("code", "Student absent_absent")]
    page = visit("/", "")
    root = page.url.partition("/?")[0]
    page.set_viewport_size({"width": 320 if is_full else 1200, "height": 700})
    page.emulate_media(color_scheme="dark" if is_full else "light")
    for path in paths:
        page.goto(f"{root}{path}{'&' if '?' in path else '?'}key=key&as=A")
        assert page.title() != "Not done" and not COMMAND_LINE.search(page.inner_text("body")), path
        assert not inaccessible(page) and page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
    page.goto(f"{root}/pages/key/index.html")
    page.locator("#grid a").first.click()
    assert page.inner_text("#score")
