"""The marking screen, in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.cohort.pretend import WORDS, work

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=\"document.title='owned'\">"
SAME = "The null is that the chance of a violation is $p = 0.01$, and the alternative is that it is **not**."
ANSWERS = {
    "twin1": SAME,
    "twin2": SAME,
    "near": SAME.replace("The null", "The first hypothesis"),
    "other": "Bananas are yellow and have little to do with any test.",
    "hostile": f"{HOSTILE} [x](javascript:document.title='owned') ![y](y.png) $\\href{{javascript:1}}{{z}}$",
}
SCREEN = f"/mark/{WORDS}"


def notebook(words, outputs=(), **markdown):
    cells = [
        {"cell_type": "code", "source": "score = 10", "metadata": {}, "outputs": list(outputs)},
        {"cell_type": "markdown", "source": f"Answer: {words}", "metadata": {}, **markdown},
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.fixture
def answered(pretend):
    pretend.grade({f"{student}.ipynb": notebook(words) for student, words in ANSWERS.items()})
    return pretend


def settled(page):
    page.wait_for_selector("#screen:not([aria-busy=true])")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settled(page)


def opened(visit, student, marker="A"):
    return visit(f"{SCREEN}?student={visit.pretend.marker(marker).code(student)}", marker)


def marks(pretend):
    return {student: result.tasks[1].written.mark for student, result in pretend.results().items()}


def test_a_question_is_marked_with_two_keys_an_answer(answered, visit):
    page, seen = visit(SCREEN), []
    assert not any(name in page.inner_text("body") for name in ("twin1", "twin2", "hostile"))
    while page.locator("#words").count():
        seen.append(words := page.inner_text("#words"))
        press(page, "1" if "null" in words else "2" if "first" in words else "0", "Enter")
    order = [at for at, words in enumerate(seen) if "alternative" in words]
    assert len(seen) == 4 and order[1] - order[0] == 1  # The twins came once, and next to the answer like theirs.
    assert marks(answered) == {"twin1": 3, "twin2": 3, "near": 1.5, "other": 0, "hostile": 0}
    answered.fold()
    assert "The null is about the true probability (+1.5)" in (answered.out / "feedback/near.html").read_text("utf-8")


def test_repricing_comments_and_undo(answered, visit):
    page = opened(visit, "twin1")
    assert page.locator("#words math").count() == 1 and page.inner_text("#words strong") == "not"
    press(page, "2", "c", *"Say 2 more.", "Enter")
    other = opened(visit, "near", "B")
    assert "1.5 of 3" in other.inner_text("#guide")
    assert other.locator("#comments option").get_attribute("value") == "Say 2 more."
    press(page, "r")
    page.locator("#rubric [name=points]").first.fill("2")
    press(page, "Enter")
    assert (marks(answered)["twin1"], answered.words("twin2").comment) == (2, "Say 2 more.")
    press(page, "u")
    assert marks(answered)["twin1"] == 1.5 and "Undone: 10.ex3 rubric item" in page.inner_text("#message")
    press(page, "u", "u")
    assert (marks(answered)["twin2"], answered.words("twin2").comment) == (None, "")


@pytest.mark.parametrize("typing_delay", [0, 60])
def test_on_a_slow_connection_a_comment_is_never_taken_for_shortcuts(answered, visit, typing_delay):
    page, visit.delay = opened(visit, "other"), 0.15
    page.keyboard.type("1\n2cbut u missed 10 bits\nm1\n\n", delay=typing_delay)
    settled(page)
    written = {student: result.tasks[1].written for student, result in answered.results().items()}
    assert (written.pop("other").mark, written["hostile"].mark or written["near"].mark or written["twin1"].mark) == (
        3,
        1,
    )
    assert {(each.mark, each.comment) for each in written.values()} == {(1, "but u missed 10 bits"), (None, "")}


def test_a_comment_typed_while_the_next_answer_loads_goes_to_the_answer_that_was_shown(answered, visit):
    page, visit.delay = opened(visit, "other"), 1
    page.keyboard.press("Enter")
    page.click("[name=comment]")
    page.keyboard.type("but 0 of 3", delay=150)
    press(page, "Enter")
    assert answered.words("other").comment == "but 0 of 3" and set(marks(answered).values()) == {None}


def test_words_typed_with_no_box_open_do_nothing(answered, visit):
    page = opened(visit, "other")
    press(page, "1", *"Good but 0")
    assert marks(answered)["other"] == 3


def test_two_markers_give_their_names_are_never_handed_one_answer_and_are_moderated(answered, visit):
    pages = [visit(SCREEN, ""), visit(SCREEN, "")]
    for page, name in zip(pages, "AB", strict=True):
        assert not page.locator("a[href], #words").count()
        page.fill("[name=as]", name)
        page.get_by_text("Start").click()
        page.wait_for_selector("#words")
    visit.delay = 0.05
    while working := [page for page in pages if page.locator("#words").count()]:
        assert len({page.get_attribute("#open", "data-student") for page in working}) == len(working)
        for page in working:
            press(page, "1" if "null" in page.inner_text("#words") else "0", "Enter")
    assert None not in marks(answered).values()
    moderation = visit("/moderation")
    assert moderation.locator("td:text-is('A')").count() == moderation.locator("td:text-is('B')").count() == 1
    assert "first hypothesis" in moderation.inner_text(".unlike")


def test_a_clash_is_settled_beside_the_answer_and_a_reload_comes_back_to_it(answered, visit):
    first, second = opened(visit, "other"), opened(visit, "other", "B")
    press(first, "1")
    press(second, "0", "Enter")
    assert "Bananas" in second.inner_text("#words")  # The Enter that was typed ahead is dropped.
    second.reload()
    second.get_by_text("Take 0 from B").click()
    expect(second.locator("#mark")).to_have_text("0 of 3, saved")
    assert answered.standing("other") == (10, "final")


def test_a_marker_who_leaves_holds_nothing(pretend, visit):
    pretend.grade({"s.py": work()})
    first, second = visit(SCREEN), visit(SCREEN, "B")
    assert "open with another marker" in second.inner_text("main")
    first.get_by_role("link", name="Held").click()
    first.wait_for_url("**/held*")
    for _ in range(50):  # Until the page's last word has arrived.
        second.reload()
        if second.locator("#words").count():
            break
    assert second.inner_text("#words") == "Words."


def test_students_text_stays_as_they_typed_it(pretend, visit):
    sum_in_a_comment = "It is 500*0.01 = 5 and 250*0.02, or $5 and $6 a_b_c."
    pretend.grade({"hostile.ipynb": notebook(ANSWERS["hostile"]), "plain.py": work(sum_in_a_comment + HOSTILE)})
    page = opened(visit, "hostile")
    assert "<script>" in page.inner_text("#words") and not page.locator("#words :is(a, script, img, [href])").count()
    assert opened(visit, "plain").inner_text("#words") == sum_in_a_comment + HOSTILE
