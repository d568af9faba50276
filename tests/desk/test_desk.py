"""The desk, in headless Chromium."""

import http.client
import io
import json
import shutil
from urllib.parse import urlsplit

import docx
import openpyxl
import pytest
from playwright.sync_api import expect

from benchmarks.desk import desk_on
from riskgrader.cohort.store import open_store
from tests.support import PANDAS, RIGHT, UNLESS_LINUX, grade_class, inaccessible, results_in, run, write_files

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=\"document.title='owned'\">"
SAME = "The null is that the chance of a violation is $p = 0.01$, and the alternative is that it is **not**."
ANSWERS = {
    "twin1": SAME,
    "twin2": SAME,
    "near": SAME.replace("The null", "The first hypothesis"),
    "other": "Bananas are yellow and have little to do with any test.",
    "hostile": f"{HOSTILE} [x](javascript:document.title='owned') ![y](y.png) $\\href{{javascript:1}}{{z}}$",
}
ODD = PANDAS.only("10.4").edited(("10.4", "-y.rolling", "0.02 - y.rolling"))


def word_file(text):
    document = docx.Document()
    document.add_paragraph(text)
    document.save(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture(scope="module")
def graded(tmp_path_factory, grader):
    folder, last = tmp_path_factory.mktemp("desk"), grader().market.returns("MCD").values[-1]
    files = {f"{name}/w.py": f"{RIGHT.text()}\ny.plot()\n\n# Answer 10.ex3: {text}\n" for name, text in ANSWERS.items()}
    notebook = json.loads(RIGHT.text(".ipynb"))
    html = {
        "output_type": "display_data",
        "metadata": {},
        "data": {"text/html": f"<table><tr><td>cell{HOSTILE}</table>"},
    }
    notebook["cells"][0]["outputs"] = [html]
    files |= {
        "odd1/w.py": ODD.text(),
        "odd2/w.py": ODD.text() + "# Another.",
        "unsure/w.py": RIGHT.edited(("10.4", 'VaR["HS"] =', f'if y.iloc[-1] == {last}: VaR["HS"] =')).text(),
        "attached/w.ipynb": json.dumps(notebook),
        "attached/words.docx": word_file("In the attachment."),
        "attached/page.html": f"<p>kept</p>{HOSTILE}",
        "two/a.py": RIGHT.text() + "\nprint('the longer of the two')",
        "two/b.py": RIGHT.text().replace(".shift(1)", ".shift(2)"),
    }
    grade_class(write_files(folder / "class", files), folder / "out")
    return folder / "out"


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


@pytest.fixture
def desk(out):
    with desk_on(out, *UNLESS_LINUX) as (process, address):
        yield process, address


@pytest.fixture
def visit(browser, desk):
    opened, trouble = [], []

    def visit(path, marker="A"):
        opened.append(page := browser.new_page())
        page.on("pageerror", trouble.append)
        page.on("request", lambda made: made.url.startswith((desk[1].split("?")[0], "data:")) or trouble.append(made))
        page.goto(desk[1].replace("/?", f"{path}?as={marker}&"))
        return page

    yield visit
    assert not trouble and "owned" not in [page.title() for page in opened]
    for page in opened:
        page.close()


def press(page, *keys):
    for key in keys:
        with page.expect_response(lambda reply: reply.request.method == "POST"):
            page.keyboard.press(key)
        page.evaluate("queue")


def go_to(page, words):
    while words not in page.inner_text("#words"):
        press(page, "Enter")


def stored(out, task="10.ex3"):
    with open_store(out) as store:
        return {result.student: next(t for t in result.tasks if t.id == task) for result in store.results()}


def marks(out):
    return {student: task.written.mark for student, task in stored(out).items() if student in ANSWERS}


def test_a_question_is_marked_with_two_keys_an_answer_and_survives_a_kill(visit, desk, out):
    page, seen = visit("/mark/10.ex3"), []
    assert not any(name in page.inner_text("body") for name in ("twin1", "twin2", "hostile"))
    while page.locator("#words").count():
        seen.append(words := page.inner_text("#words"))
        press(page, "1" if "null" in words else "2" if "first" in words else "0", "Enter")
    order = [at for at, words in enumerate(seen) if "alternative" in words]
    assert len(seen) == 5 and order[1] - order[0] == 1  # The twins came once, and next to the answer like theirs.
    desk[0].kill()
    desk[0].wait()
    assert run("marks", out).returncode == 0
    written = {s: next(t["written"] for t in r["tasks"] if t["id"] == "10.ex3") for s, r in results_in(out).items()}
    assert {s: written[s]["mark"] for s in ANSWERS} == {"twin1": 3, "twin2": 3, "near": 1.5, "other": 0, "hostile": 0}
    assert "The null is about the true probability (+1.5)" in (out / "feedback" / "near.html").read_text("utf-8")


def test_repricing_comments_and_undo(visit, out):
    page = visit("/mark/10.ex3")
    go_to(page, "The null")
    assert page.locator("#words math").count() == 1 and page.inner_text("#words strong") == "not"
    press(page, "2")
    page.keyboard.press("c")
    page.keyboard.type("Say 2 more.")
    press(page, "Enter", "Enter")
    other = visit("/mark/10.ex3")  # This page may have skipped the like answer already.
    go_to(other, "The first")
    assert "1.5 of 3" in other.inner_text("#guide")
    assert page.locator("#comments option").get_attribute("value") == "Say 2 more."
    page.keyboard.press("r")
    page.locator("#rubric [name=points]").first.fill("2")
    press(page, "Enter")
    assert (marks(out)["twin1"], marks(out)["twin2"], stored(out)["twin2"].written.comment) == (2, 2, "Say 2 more.")
    press(page, "u")
    assert marks(out)["twin1"] == 1.5 and stored(out)["twin1"].written.items
    press(page, "u", "u")
    assert (marks(out)["twin1"], stored(out)["twin1"].written.comment) == (None, "")


def test_two_markers_are_never_handed_one_answer_and_are_moderated(visit, out):
    first, second = visit("/mark/10.ex3", "A"), visit("/mark/10.ex3", "B")
    while all(page.locator("#words").count() for page in (first, second)):
        assert first.get_attribute("#open", "data-student") != second.get_attribute("#open", "data-student")
        for page in (first, second):
            press(page, *(["1" if "null" in page.inner_text("#words") else "0", "Enter"]))
    for page in (first, second):
        while page.locator("#words").count():
            press(page, "1" if "null" in page.inner_text("#words") else "0", "Enter")
    assert None not in marks(out).values()
    moderation = visit("/moderation")
    assert moderation.locator("td:text-is('A')").count() == moderation.locator("td:text-is('B')").count() == 1
    assert "first hypothesis" in moderation.inner_text(".unlike")


def test_each_kind_of_hold_is_settled_in_one_action(visit, out, tmp_path):
    for name, mark in (("one", 3), ("two", 1)):
        book = openpyxl.load_workbook(out / "marking.xlsx")
        next(row for row in book["10.ex3"].iter_rows() if row[0].value == "other")[3].value = mark
        book.save(tmp_path / f"{name}.xlsx")
    page = visit("/held")
    run("marks", out, tmp_path / "one.xlsx", tmp_path / "two.xlsx")
    page.reload()
    assert not inaccessible(page)
    page.get_by_text("Take 1").click()
    assert (marks(out)["other"], stored(out)["other"].review) == (1, "")
    page.get_by_text("Undo my last action").click()
    assert marks(out)["other"] == 3 and "but two.xlsx" in stored(out)["other"].review
    page.get_by_text("Keep the stored one").click()
    page.locator("[data-kind=doubt]").get_by_text("Keep 10").click()
    page.locator("[data-kind=blanks] [name='mark 10.ex3']").fill("2")
    page.get_by_text("Give these marks").click()
    page.locator("[data-kind=unnamed] [name=why]").fill("Adds a margin")
    page.locator("[data-kind=unnamed] [name=credit]").fill("40")
    page.get_by_text("Settle for all 2").click()
    page.get_by_text("Grade b.py instead").click()
    expect(page.locator("h1")).to_have_text("Held: 0")
    hs = stored(out, "10.4")
    assert [hs[s].score for s in ("odd1", "odd2", "unsure", "two")] == [4, 4, 10, 2.5]
    assert hs["odd2"].findings[0].mistake == "Adds a margin" and stored(out)["attached"].written.mark == 2


def test_hostile_text_stays_text_and_the_whole_work_is_one_key_away(visit):
    page = visit("/mark/10.ex3")
    go_to(page, "owned")
    assert (
        "<script>" in page.inner_text("#words") and not page.locator("#words :is(a, script, img[src], [href])").count()
    )
    page.keyboard.press("n")
    expect(page.locator("dialog img")).to_have_count(1, timeout=120_000)
    page.keyboard.press("Escape")
    go_to(page, "No words were found")
    for key, words in (("a", ["In the attachment.", "kept"]), ("n", ["cell"])):
        page.keyboard.press(key)
        for each in words:
            expect(page.locator("dialog[open]")).to_contain_text(each)
        assert not page.locator("dialog :is(script, [onerror])").count()
        page.keyboard.press("Escape")


def test_an_appeal_is_settled_on_the_students_page_and_every_screen_is_accessible(visit, out):
    page = visit("/students")
    page.get_by_role("link", name="odd1").click()
    form = page.locator('[id="task-10.4"] form')
    form.locator("[name=value]").fill("6")
    form.locator("[name=why]").fill("On appeal.")
    form.get_by_text("Save").click()
    assert "A: 10.4 override: 6 (On appeal.)" in page.inner_text("#history") and stored(out, "10.4")["odd1"].score == 6
    for each in (page, *map(visit, ("/", "/students", "/moderation", "/mark/10.ex3"))):
        assert not inaccessible(each)
        each.emulate_media(color_scheme="dark")
        each.set_viewport_size({"width": 320, "height": 700})
        assert not inaccessible(each) and each.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_only_its_own_address_and_origin_are_answered(desk, out):
    address = urlsplit(desk[1])

    def status(target, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", address.port)
        connection.request(method, target, headers=headers)
        return connection.getresponse().status

    assert address.hostname == "127.0.0.1" and status(f"/?{address.query}") == 200
    assert {status(target) for target in ("/", "/?key=guess", "/static/desk.js", "/students")} == {403}
    assert status(f"/?{address.query}", Host="elsewhere.invalid") == 403
    assert status(f"/undo?{address.query}", "POST", Origin="http://elsewhere.invalid") == 403
    assert "open on" in run("review", out, "--no-browser").stderr
