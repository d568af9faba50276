"""Both pages, in headless Chromium."""

import shutil

import pytest

from riskgrader.reports.overview import Overview, overview_page
from riskgrader.reports.pages import feedback_page
from tests.support import PANDAS, RIGHT

MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def pages(grade, grader, tmp_path_factory):
    folder, overview = tmp_path_factory.mktemp("pages"), Overview(grader().assignment)
    leaky = PANDAS.walk_through().edited(("10.4", ".shift(1)", f"  # {MARKUP}"))
    wrong = grade(f"{leaky.text()}\nraise ValueError({MARKUP!r})\n# Answer 10.ex3: {MARKUP}")[0]
    right = grade(RIGHT)[0]
    for number in range(998):
        overview.add(right.model_copy(update={"student": f"s{number}"}))
    overview.add(wrong.model_copy(update={"student": "a #1", "attention": [MARKUP]}))
    overview.add(grader().ungraded("unread", MARKUP))
    (folder / "feedback").mkdir()
    (folder / "feedback" / "a #1.html").write_text(
        feedback_page(wrong.model_copy(update={"name": MARKUP}), "Week 10"), "utf-8"
    )
    (folder / "index.html").write_text(overview_page(overview), "utf-8")
    return folder


@pytest.fixture(params=[1280, 375], ids=["laptop", "phone"])
def page(request, browser, pages):
    opened = browser.new_page(viewport={"width": request.param, "height": 800})
    trouble = []
    opened.on("request", lambda made: made.url.startswith("file:") or trouble.append(made.url))
    opened.on("pageerror", trouble.append)
    opened.goto((pages / "index.html").as_uri())
    yield opened
    assert not trouble and not opened.locator("img").count()
    assert opened.evaluate("document.documentElement.scrollWidth <= innerWidth")
    opened.close()


def test_the_overview_sorts_and_filters_a_thousand_students(page):
    assert page.locator("section").first.inner_text().startswith("Needs attention (2)")
    assert MARKUP in page.locator("#attention").inner_text()
    first = page.locator("#grid tbody tr").first
    for expected in ("unread", "a #1"):
        page.locator("#grid thead button").nth(1).click()
        assert first.inner_text().startswith(expected)
    assert "✗ 0" in first.inner_text()
    page.fill("#find", "s997")
    assert page.locator("#grid tbody tr:not([hidden])").count() == 1
    assert "window-includes-today" in page.locator("#mistakes").inner_text()


def test_feedback_shows_the_mistake_and_no_model_answer(page, grader):
    page.locator("#attention a", has_text="a #1").click()
    task = page.locator('[id="task-10.4"]')
    assert all(words in task.inner_text() for words in ("✗ failed", "Look-ahead.", "Try:", "rolling(1000)", MARKUP))
    assert task.locator("svg").is_visible() and page.locator("h1").inner_text() == MARKUP
    secrets = [
        text for t in grader().assignment.tasks if t.written for text in (t.written.model_answer, t.written.rubric)
    ]
    assert not any(secret in page.locator("body").inner_text() for secret in secrets)
