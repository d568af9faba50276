import io
import re

import pytest
from pypdf import PdfReader

from riskgrader.model.results import Adjustment, Finding, Lateness, Result, TaskResult, WrittenAnswer
from riskgrader.reports.overview import Overview, overview_page
from tests.support import assignment_from

ASSIGNMENT = assignment_from("week10")


def result(student, mistakes=(), **fields):
    """Five points in each task. Each mistake is a kind and a name."""
    tasks = [
        TaskResult(id=task.id, title=task.title, status="partial", automatic_score=5, automatic_max=6)
        for task in ASSIGNMENT.tasks
    ]
    tasks[0].findings = [Finding(kind=kind, message="It is wrong.", mistake=name) for kind, name in mistakes]
    tasks[-1].written = WrittenAnswer(question="Why?", text="Because.", max_score=2)
    return Result(assignment="week10", student=student, max_score=100, tasks=tasks, **fields)


def page_of(results):
    overview = Overview(ASSIGNMENT)
    for each in results:
        overview.add(each)
    return overview_page(overview)


@pytest.fixture
def page(browser):
    """Sixty students. The second is late, and the third has an adjustment."""
    results = [result(f"student{number:02}") for number in range(60)]
    results[1].late = Lateness(penalty=10, note="Handed in 2 days late.")
    results[2].adjustment = Adjustment(points=3, reason="For finding a misprint.")
    opened = browser.new_page()
    opened.set_content(page_of(results))
    yield opened
    opened.close()


def test_a_row_shows_its_late_penalty_and_adjustment_and_so_adds_up(page):
    headings = page.locator("#grid thead tr").first.locator("th").all_inner_texts()
    assert headings[:4] == ["Student", "Score", "Late", "Adjusted"]
    for number in range(3):
        cells = page.locator("#grid tbody tr").nth(number).locator("td").all_inner_texts()
        score, *parts = (float(re.sub(r"[^-\d.]", "", cell) or 0) for cell in cells)
        assert score == sum(parts)
    assert "Late penalties: 1." in page.inner_text("main")


def test_a_class_with_no_penalty_has_no_column_for_it():
    assert ">Late<" not in page_of([result("a", late=Lateness(note="Handed in on time."))])


def test_the_commonest_mistake_is_first_though_another_kind_is_commoner():
    scattered = [result(f"a{number}", [("method", f"rare-{number}")]) for number in range(5)]
    shared = [result(f"b{number}", [("sign", "commonest")]) for number in range(3)]
    html = page_of([*scattered, *shared])
    assert html.index("commonest") < html.index("rare-0")


def test_every_printed_page_of_the_grid_has_its_headings(page):
    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages]
    with_rows = ["".join(sheet.split()) for sheet in sheets if re.search(r"student\d\d", sheet)]
    assert len(with_rows) > 1
    assert all("Score" in sheet and all(task.id in sheet for task in ASSIGNMENT.tasks) for sheet in with_rows)


def test_the_grid_is_one_tab_stop_and_arrow_keys_move_in_it(page):
    def focus_after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.closest('#grid') && document.activeElement.outerHTML") or ""

    page.focus("#find")
    assert "Student" in focus_after("Tab")
    assert not focus_after("Tab")
    page.fill("#find", "student1")
    assert f"student11.html#task-{ASSIGNMENT.tasks[0].id}" in focus_after("Tab", "ArrowDown", "ArrowDown", "ArrowRight")
    page.fill("#find", "student2")  # Hides the row that had the focus.
    assert "Student" in focus_after("Tab")


def test_the_page_names_no_command():
    assert "riskgrader " not in page_of([result("a")])
