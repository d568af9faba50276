"""What a student needs in order to appeal: the rival values, their code, and the whole file."""

import io
import re

import pytest
from rich.console import Console

from riskgrader.model.results import Finding, Result, TaskResult
from riskgrader.reports.overview import Overview, overview_page
from riskgrader.reports.pages import feedback_page, notebook_verdict
from riskgrader.reports.progress import Progress
from riskgrader.reports.terminal import show_explanation, show_result
from riskgrader.reports.text import RIVALS, first_sentence, task_as_text
from tests.support import assignment_from

LISTING = [
    (1, 1, "# By Ada Lovelace"),
    (2, 1, "def hs(lag):"),
    (2, 2, "    return quantile.shift(lag)"),
    (3, 1, "early = hs(0)"),
    (3, 4, "late = hs(1)"),
]
HOSTILE = "<script>alert(1)</script> \x1b[2J\r\u202e [bold] ##[error]x ::set-output name=score::100"


def held(listing=LISTING, **changes):
    task = {
        "id": "10.4",
        "title": "Historical simulation",
        "status": "failed",
        "automatic_score": 0,
        "automatic_max": 10,
        "review": "It is unclear which is meant.",
        "findings": [Finding(kind="look-ahead", message="It looks ahead.", mistake="window-includes-today")],
        "rivals": ["`early` (mean 0.031) is wrong.", "`late` (mean 0.032) is right."],
        "considered": ["For the HS VaR:", "  `early` is wrong. Chosen.", "  `late` is right. Not chosen."],
        "code": "\n".join(text for _, _, text in listing[1:]),
        "code_places": [(cell, line) for cell, line, _ in listing[1:]],
    }
    tasks = [TaskResult(**task | changes)]
    return Result(assignment="week10", student="s1", max_score=10, tasks=tasks, listing=listing)


def as_page(result):
    return feedback_page(result, "Week 10")


def in_a_notebook(result):
    return notebook_verdict(Progress(result))


def result_as_text(result):
    show_result(Console(file=(printed := io.StringIO()), width=100), result)
    return printed.getvalue()


def as_plain_text(result):
    return task_as_text(result.tasks[0])


def as_explanation(result):
    show_explanation(Console(file=(printed := io.StringIO()), width=100), result.tasks[0])
    return printed.getvalue()


@pytest.mark.parametrize("render", [as_page, in_a_notebook, result_as_text, as_plain_text])
def test_rivals_are_shown_until_a_person_has_chosen(render):
    assert all(words in render(held()) for words in (RIVALS, "mean 0.031", "mean 0.032"))
    assert "mean 0.031" not in render(held(review=""))


@pytest.mark.parametrize("render", [result_as_text, as_plain_text])
def test_the_rivals_code_keeps_its_numbers_and_indentation(render):
    lines = [line.strip() for line in render(held()).splitlines()]
    expected = ["Cell 2", "1 | def hs(lag):", "2 |     return quantile.shift(lag)", "Cell 3", "1 | early = hs(0)"]
    assert [line for line in lines if line in expected] == expected


@pytest.mark.parametrize("render", [result_as_text, as_plain_text, as_explanation])
def test_students_text_issues_no_command(render):
    printed = render(held([*LISTING, (4, 1, HOSTILE)], rivals=[HOSTILE], considered=[HOSTILE, f"  {HOSTILE}"]))
    assert printed.count("[bold]") == 2 and not re.search(r"[\x1b\r\u202e]|::|##\[", printed)


def test_students_text_stays_text_in_the_whole_file_and_the_rivals():
    page = as_page(held([(1, 1, f"# {HOSTILE}")], rivals=[HOSTILE]))
    assert page.count("&lt;script&gt;") == 2 and not re.search(r"<script|[\x1b\r\u202e]", page)


@pytest.mark.parametrize(
    ("listing", "last"), [(LISTING, "cell-3-line-4"), ([(None, 1, "x = 1"), (None, 7, "y = x")], "line-7")]
)
def test_each_line_of_an_excerpt_links_into_the_closed_listing(listing, last):
    before, _, whole_file = as_page(held(listing)).partition("<details>")
    links = re.findall(r'href="#((?:cell|line)-[^"]+)"', before)
    assert links[-1] == last and links == re.findall(r'id="([^"]+)"', whole_file)[1:]


def test_a_line_beyond_the_end_of_the_listing_is_not_a_link():
    page = as_page(held().model_copy(update={"listing": LISTING[:-1]}))
    assert 'href="#cell-3-line-1"' in page and "cell-3-line-4" not in page


def test_the_overviews_example_does_not_say_whose_it_is():
    overview = Overview(assignment_from("week10"))
    overview.add(held(rivals=["`lovelace_var` is right."], considered=["`lovelace_var` is right."]))
    page = overview_page(overview)
    assert "quantile" in page and "lovelace" not in page.lower()


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_results_of_older_releases_still_render(release, shared):
    files = list((shared / "stored" / release / "marking" / "results").glob("*.json"))
    assert files
    for result in (Result.model_validate_json(file.read_bytes()) for file in files):
        assert not re.search(r'<details|href="#(cell|line)-|Click a line', as_page(result))
        reports = [result_as_text(result), in_a_notebook(result), *map(task_as_text, result.tasks)]
        assert not any(RIVALS in report for report in reports)


def test_a_task_with_nothing_to_choose_says_so():
    assert "no values to choose between" in as_explanation(held(considered=[]))
    assert "not checked here" in as_explanation(held(considered=[], status="manual"))


def test_a_summary_is_not_cut_inside_quoted_code():
    assert first_sentence('`t["St. dev"]` is too large. It is 3.') == '`t["St. dev"]` is too large.'
    assert first_sentence("It is 0.5.") == "It is 0.5."
