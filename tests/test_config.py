import pytest

from riskgrader.common.errors import UsageError
from riskgrader.courses.finding import assignment_here
from riskgrader.grader import Grader
from riskgrader.hosting.starters import starter
from tests.support import PANDAS, SIMULATED

NEXT_YEAR = '[week10]\nsecurity = "XOM"\np = 0.05\nlambda = 0.95\nsample_days = 3000\n'


def test_prompts_starters_and_checks_follow_the_settings(grade, grader):
    text = starter(grader(settings=NEXT_YEAR).assignment, "qmd")
    assert all(words in text for words in ("3,000 of XOM", "p = 0.05", "lambda = 0.95")) and "MCD" not in text
    this_year = PANDAS.walk_through().text()
    next_year = this_year.replace("MCD", "XOM").replace("0.01", "0.05").replace("0.94", "0.95")
    assert grade(next_year.replace("5000", "3000").replace("4000", "2000"), settings=NEXT_YEAR)[0].score == 53
    assert grade(this_year, settings=NEXT_YEAR)[1]["10.2"].status == "failed"


def test_points_omissions_and_credit(grade):
    settings = 'leave_out = ["10.2", "10.ex6"]\n[points]\n"10.4" = 20\n[credit]\ninterpolated-quantile = 0.9'
    result, tasks = grade(PANDAS.only("10.4").edited(("10.4", ', interpolation="lower"', "")), settings=settings)
    assert (result.score, result.max_score, "10.2" in tasks) == (18, 97, False)


@pytest.mark.parametrize("settings", ['leave_out = ["10.4"]', '[points]\n"10.4" = 0'])
@pytest.mark.sampled(one_in=2)
def test_a_task_without_points_is_followed_from_but_pays_for_nothing(settings, grade):
    negative = ("10.4", "-y.rolling", "y.rolling")
    tasks = grade(PANDAS.only("10.8").edited(negative), settings=settings)[1]
    assert tasks["10.8"].status == "passed"
    tasks = grade(PANDAS.only("10.5").edited(negative, ("10.5", "z *", "-z *")), settings=settings)[1]
    assert tasks["10.5"].status == "partial"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[week10]\nlamda = 0.9", "week10.lamda is not a setting"),
        ("[week10]\np = 0.0123", "whole number"),
        ("[week10]\nlambda = 0.999", "forget its start"),
        ("[week10]\nsample_days = 9000", "too few rows"),
        ('[week10]\nsecurity = "KO"', "KO is missing"),
        ("[points]\n10.4 = 5", "go in quotes"),
        ('leave_out = ["10.44"]', "is not a task"),
        ("[credit]\ninterpolated = 0.5", "interpolated-quantile"),
        ("[limits]\nseconds = -1", "limits.seconds"),
        ("points = ", "riskgrader.toml"),
    ],
)
def test_bad_settings_are_refused_by_name(text, words, tmp_path):
    (tmp_path / "riskgrader.toml").write_text(text)
    with pytest.raises(UsageError, match=words):
        Grader(assignment_here("week10", None, tmp_path), SIMULATED)
