"""One slip is charged once, right work loses nothing, and nothing is earned or alleged without cause."""

import numpy as np
import pandas as pd
import pytest

from tests.support import LOOPS, PANDAS, RIGHT, SIMULATED, kinds, mistakes, said
from tests.test_questions import OWN

pytestmark = pytest.mark.sampled(one_in=2)


def charged(result):
    return [task.id for task in result.tasks if task.status in ("partial", "failed", "error")]


def test_keeping_the_notes_probability_is_charged_once(grade, shared, real_data):
    text = (shared / "own-names" / "week10" / "a_copy.ipynb").read_text("utf-8")
    result, tasks = grade(text, "work.ipynb", data=real_data, settings="[week10]\np = 0.05")
    lost = [task for task in result.tasks if task.automatic_score < task.automatic_max]
    assert [task.id for task in lost] == ["10.4"], [(task.id, said(task)) for task in lost]
    assert mistakes(tasks["10.4"]) == {"other-probability"}


@pytest.mark.parametrize(
    ("edit", "has_names"),
    [(("10.4", ".shift(1)", ""), True), (("10.5", "z *", "0.002 + z *"), False), (("10.6", " / 100", ""), False)],
    ids=["a named mistake", "one with no name", "one that leaves no violations"],
)
@pytest.mark.sampled(one_in=3)
def test_violations_that_follow_through_keep_the_marks_of_every_part(edit, has_names, grade):
    text = PANDAS.only("10.8").edited(edit).text() + "print(violation_summary)\n"
    if not has_names:
        text = text.replace("violation_summary", "table").replace("violations", "hits").replace("VaR", "risk")
    result, tasks = grade(text)
    task = tasks["10.8"]
    assert charged(result) == [edit[0]] and kinds(task) == {"follow-through"}, said(task)
    assert task.automatic_score == task.automatic_max
    assert task.parts and all(part.score == part.max_score for part in task.parts)


@pytest.mark.parametrize(
    "edits",
    [
        [("10.4", "-y.rolling", "-1.5 * y.rolling"), ("10.5", "z *", "0.7 * z *")],
        [("10.4", "-y.rolling", "0.002 - y.rolling"), ("10.5", "z *", "z * (1 + y.shift(1).abs()) *")],
    ],
    ids=["two factors", "two with no name"],
)
def test_two_mistakes_that_are_described_alike_are_each_charged(edits, grade):
    assert charged(grade(PANDAS.only("10.5").edited(*edits))[0]) == ["10.4", "10.5"]


def test_two_wrong_choices_are_each_described_by_their_own_word(grade, real_data):
    task = grade(PANDAS.only("10.ex2").edited(("10.ex2", "> 0.01", "< 0.01")), data=real_data)[1]["10.ex2"]
    (little,), (much,) = (
        {f.message for f in task.findings if f"'too {word}'" in f.message} for word in ("little", "much")
    )
    assert "HS" in little and "EWMA" not in little and "EWMA" in much and "HS" not in much


@pytest.mark.parametrize("has_names", [True, False])
def test_tables_rounded_to_three_places_pass(has_names, grade):
    text = PANDAS.only("10.9").edited(("10.8", ".round(4)", ".round(3)")).text()
    text += "coverage_results = coverage_results.round(3)\nprint(violation_summary, coverage_results)\n"
    if not has_names:
        text = text.replace("violation_summary", "table").replace("coverage_results", "tests")
    _, tasks = grade(text)
    for task in (tasks["10.8"], tasks["10.9"]):
        assert (task.status, task.review) == ("passed", ""), said(task)


def test_an_answer_line_under_an_added_question_costs_nothing(grade):
    """It does not show that the student had the kit's prompts, which ask for names and for more such lines."""
    words = "The null hypothesis is that a violation has probability one per cent, and the alternative that it has not."
    text = PANDAS.only("10.8").text() + f"\n# %%\nprint(violation_summary)\n\n# {words}\n\n"
    text += "# %%\n# Exercise 2\nprint(violations.mean() / 0.01)\n# EWMA forecasts too little risk.\n"
    without, _ = grade(text, settings=OWN)
    result, tasks = grade(text + "\n# %%\n# Answer 10.basel: All are green.\n", settings=OWN)
    assert tasks["10.basel"].written.text == "All are green."
    assert [(task.status, task.score) for task in result.tasks] == [(task.status, task.score) for task in without.tasks]
    assert tasks["10.ex2"].unmarked == tasks["10.ex2"].max_score
    assert tasks["10.ex3"].unmarked and words in tasks["10.ex3"].written.text + result.unplaced


def test_a_comment_with_the_word_time_is_not_a_run_time(grade):
    untimed = PANDAS.only("10.ex6").edited(
        ("10.ex6", "clock = time.time()\n", ""), ("10.ex6", "garch_rolling_seconds = time.time() - clock\n", "")
    )
    text, settings = untimed.text().replace("garch_rolling", "refitted"), "[week10]\nrefit_every = 250"
    text = text.replace("5000, 20", "5000, 250").replace("first + 20", "first + 250")
    bare, commented = (
        grade(text + ending, settings=settings)[1]["10.ex6"] for ending in ("", "# One block at a time.\n")
    )
    assert 0 < commented.automatic_score == bare.automatic_score < bare.automatic_max


def test_on_data_with_all_its_digits_only_a_look_ahead_is_called_one(grade, tmp_path):
    returns = pd.read_csv(SIMULATED, index_col="date")
    returns += np.random.default_rng(0).uniform(-5e-9, 5e-9, returns.shape)
    returns.to_csv(data := tmp_path / "Returns.csv", float_format="%.17g")
    edits = ("10.4", "-y.rolling", "0.002 - y.rolling"), ("10.5", "(y**2)", "((y - y.median()) ** 2)")
    _, tasks = grade(PANDAS.only("10.5").edited(*edits), data=data)
    assert tasks["10.4"].status == "failed" and "look-ahead" not in kinds(tasks["10.4"]), said(tasks["10.4"])
    assert "look-ahead" in kinds(tasks["10.5"])


def test_an_html_cell_in_a_script_is_no_error(grade):
    cell = "# %%\n%%html\n<style>table {float: left}</style>\n<b>Week 10's work</b>\n\n"
    result, tasks = grade(cell + RIGHT.text())
    assert tasks["10.4"].status == "passed" and not result.notes


@pytest.mark.parametrize(("sign", "named"), [("-", set()), ("", {"threshold-on-wrong-side"})])
def test_a_plotly_express_figure_is_judged_like_any_other(sign, named, grade):
    figure = f"import plotly.express as px\npx.line(({sign}VaR).assign(MCD=y)).show()\n"
    task = grade(LOOPS.only("10.6").text() + figure)[1]["10.7"]
    assert (task.status == "passed", mistakes(task)) == (not named, named), said(task)


def test_a_later_tasks_answer_is_not_excused_by_standing_in_for_a_task_that_was_left_out(grade):
    leaky = 'hs_500 = -y.rolling(500).quantile(0.01, interpolation="lower")'
    _, tasks = grade(f"{PANDAS.cells['10.2']}\n{leaky}")
    assert tasks["10.4"].status == "missing"
    assert (tasks["10.ex4"].status, mistakes(tasks["10.ex4"])) == ("failed", {"window-includes-today"})
