"""Both pages, in headless Chromium."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from riskgrader.reports.chart import round_ticks
from riskgrader.reports.overview import Overview, overview_page
from riskgrader.reports.pages import feedback_page
from tests.support import PANDAS, RIGHT, inaccessible

MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"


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


@pytest.fixture(params=[1280, 320], ids=["laptop", "phone"])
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


def test_feedback_says_what_to_fix_first_and_how_each_mark_was_reached(page):
    page.locator("#attention a", has_text="a #1").click()
    assert page.locator("section").first.locator("li").first.inner_text().startswith("10.4 Historical simulation")
    assert "Code: 0 of 10. Looking ahead keeps none of the marks." in page.locator('[id="task-10.4"]').inner_text()
    assert "rolling(1000)" in page.locator('[id="task-10.4"] .faulty').inner_text()
    assert "Checked: " in page.locator('[id="task-10.5"]').inner_text()
    assert "3 to be marked" in page.locator('[id="task-10.ex3"] .head').inner_text()
    assert page.evaluate("[...document.querySelectorAll('.code')].every(c => c.scrollWidth <= c.clientWidth)")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert not inaccessible(page)


def test_an_excerpt_leaves_out_the_code_of_other_tasks(page):
    page.locator("#attention a", has_text="a #1").click()
    assert "ewm" not in page.locator('[id="task-10.4"] .code').inner_text()


def test_a_line_number_opens_the_whole_file_at_that_line(page):
    page.locator("#attention a", has_text="a #1").click()
    assert not page.locator("#whole-file .code").is_visible()
    page.locator('[id="task-10.4"] .code div', has_text="rolling(1000)").locator("a").click()
    expect(page.locator("#whole-file :target")).to_be_in_viewport()
    assert all(words in page.locator("#whole-file :target").inner_text() for words in ("rolling(1000)", MARKUP))
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert not inaccessible(page)


def test_sorting_and_searching_survive_going_back(page):
    page.locator("#grid thead button").nth(0).click()
    page.locator("#grid thead button").nth(0).click()
    page.fill("#find", "s99")
    page.locator("#attention a", has_text="a #1").click()
    page.go_back()
    shown = page.locator("#grid tbody tr:not([hidden])")
    assert (shown.count(), shown.first.locator("th").inner_text()) == (9, "s997")


def test_printing_loses_nothing(browser, pages):
    def printed(name):
        page = browser.new_page()
        page.goto((pages / name).as_uri())
        document = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
        page.close()
        return "".join("".join(sheet.extract_text().split()) for sheet in document.pages)

    overview, feedback = printed("index.html"), printed("feedback/a #1.html")
    assert all(f"s{number}" in overview for number in range(998)) and "10.ex7" in overview
    assert 'quantile(0.01,interpolation="lower")' in feedback and "Independenceofviolations" in feedback


@pytest.mark.parametrize("values", [(0.0231, 0.0467), (-3, 1200), (5, 5), (0, 0), (1e-7, 1.3e-7)])
def test_ticks_are_round_and_cover_the_values(values):
    ticks = round_ticks(*values)
    step = ticks[1] - ticks[0]
    assert (
        ticks[0] <= values[0]
        and values[1] <= ticks[-1]
        and len(ticks) <= 6
        and f"{step:.3e}"[:5] in ("1.000", "2.000", "5.000")
    )
