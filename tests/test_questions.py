"""Written questions, rubrics and prompts from the settings file."""

import openpyxl
import pytest

from riskgrader.common.errors import UsageError
from riskgrader.hosting.starters import start, starter
from tests.support import RIGHT, assignment_from, grade_class, results_in, write_files

OWN = """
[prompts]
"10.2" = "Take the usual sample."

[[questions]]
week = "week10"
id = "10.basel"
points = 5
prompt = "Which zone of the traffic light is each model in?"
rubric = "SECRET: green for HS."

[[questions]]
week = "week10"
id = "10.ex3"
rubric = "SECRET: both hypotheses."
"""


def test_a_question_is_asked_found_and_given_to_the_marker(tmp_path):
    text = starter(assignment_from("week10", OWN), "py").replace("Answer 10.basel:", "Answer 10.basel: All are green.")
    assert "Take the usual sample." in text
    write_files(tmp_path, {"in/s.py": text, "own.toml": OWN})
    grade_class(tmp_path / "in", tmp_path / "out", "--config", tmp_path / "own.toml")
    result = results_in(tmp_path / "out")["s"]
    assert (result["max_score"], result["unmarked"]) == (105, 5)
    assert result["tasks"][-1]["written"]["text"] == "All are green."
    cells = str([*openpyxl.load_workbook(tmp_path / "out" / "marking.xlsx")["10.basel"].values])
    assert "All are green." in cells and "green for HS" in cells


def test_without_its_marker_a_blank_waits_for_a_person(grade):
    _, tasks = grade(RIGHT.text() + "\n# Answer 10.ex3: The null is p. As for Basel, all are green.\n", settings=OWN)
    assert tasks["10.basel"].unmarked == 5


def test_students_get_the_questions_and_not_the_rubrics(tmp_path):
    written = start(assignment_from("week10", OWN), tmp_path, "ipynb", False, None)
    assert len(written) == 2 and not any("SECRET" in path.read_text("utf-8") for path in written)
    assert assignment_from("week10", (tmp_path / "riskgrader.toml").read_text("utf-8")).max_score == 105


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"10.basel"', '"basel"', "an id such as"),
        ("points = 5", "", "needs its points"),
        ('"week10"', '"week9"', "week9|week09"),
    ],
)
def test_an_unusable_question_is_refused(old, new, words):
    with pytest.raises(UsageError, match=words):
        assignment_from("week10", OWN.replace(old, new))
