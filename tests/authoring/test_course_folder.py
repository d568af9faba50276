"""An instructor's own course."""

import json
import re
import shutil
import zipfile

import pytest

from riskgrader.common.errors import UsageError
from riskgrader.courses.folder import course_in
from riskgrader.grader import Grader
from riskgrader.hosting.starters import starter
from riskgrader.notebook.asking import meant
from riskgrader.notebook.live import live_result
from riskgrader.verifying.verification import tried
from tests.support import (
    PANDAS,
    ROOT,
    SIMULATED,
    assignment_from,
    grade_class,
    kinds,
    linux_only,
    mistakes,
    results_in,
    run,
    said,
    write_files,
)

pytestmark = pytest.mark.sampled(one_in=3)

EXAMPLE = ROOT / "examples" / "course"
MANUAL = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)
ADDED = """
es = -y.rolling(1000).apply(lambda window: np.sort(window)[:10].mean(), raw=True).shift(1)
basel_counts = {m: int((y < -VaR[m]).tail(250).sum()) for m in ("HS", "EWMA", "GARCH")}
basel_zones = {m: "Green" if n < 5 else "yellow zone" if n < 10 else "red" for m, n in basel_counts.items()}
"""
RIGHT = PANDAS.only("10.6").text() + ADDED


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", {"10.es": (8, set()), "10.basel": (6, set())}),
        ("es = ", "mine = ", {"10.es": (8, set())}),
        ("[:10].mean()", "[9]", {"10.es": (0, {"var-for-es"})}),
        ("raw=True).shift(1)", "raw=True)", {"10.es": (0, {"es-includes-today"})}),
        (".tail(250)", ".tail(4000)", {"10.basel": (3.75, {"zone-on-all-days"})}),
    ],
)
def test_the_example_course_marks_its_tasks(old, new, expected, grade):
    _, tasks = grade(RIGHT.replace(old, new), course=EXAMPLE)
    assert {task: (tasks[task].automatic_score, mistakes(tasks[task])) for task in expected} == expected


@pytest.mark.parametrize(("old", "new"), [('"MCD"', '"GE"'), (".shift(1)", "")])
def test_an_earlier_mistake_is_not_charged_again(old, new, grade):
    _, tasks = grade(RIGHT.replace(old, new), course=EXAMPLE)
    assert (tasks["10.es"].status, kinds(tasks["10.es"])) == ("passed", {"follow-through"}), said(tasks["10.es"])
    assert tasks["10.basel"].status == "passed", said(tasks["10.basel"])


def test_the_manuals_example_is_short_and_grades_a_class_that_notices_a_change(tmp_path):
    course = write_files(tmp_path / "course", {"task.py": MANUAL[0], "week.py": MANUAL[1]})
    assert len(MANUAL[0].splitlines()) < 60
    assert run("verify", "--course", course, "--data", SIMULATED).returncode == 0
    function = (
        "def moving_volatility(returns, window):\n    return (returns**2).rolling(window).mean().shift(1) ** 0.5\n"
    )
    files = {"right.py": function, "leaky.py": function.replace(".shift(1)", "")}
    work, out = write_files(tmp_path / "class", files), tmp_path / "out"
    grade_class(work, out, "--course", course)
    assert {student: result["score"] for student, result in results_in(out).items()} == {"right": 5, "leaky": 0}
    (course / "task.py").write_text(MANUAL[0].replace("points=5", "points=7"))
    assert "has changed" in grade_class(work, out).stdout and results_in(out)["right"]["score"] == 7
    shutil.rmtree(course)
    assert run("marks", out).returncode == 0 and results_in(out)["right"]["max_score"] == 107


def test_a_new_week_is_checked_through_the_settings_file(tmp_path):
    work = "import pandas as pd\nworst = pd.read_csv('Returns.csv')['GE'].tail(500).min()\n"
    settings = 'course = "mine"\n[week08]\nsecurity = "GE"\n'
    write_files(tmp_path, {"mine/week.py": MANUAL[1], "riskgrader.toml": settings, "work.py": work})
    result = json.loads(run("check", "week8", "work.py", "--data", SIMULATED, "--json", cwd=tmp_path).stdout)
    assert (result["score"], result["max_score"]) == (4, 4)
    exec(work.replace("Returns.csv", SIMULATED.as_posix()), namespace := {"__file__": str(tmp_path / "work.py")})
    assert live_result(*meant("8.worst", namespace, [tmp_path], None), namespace, SIMULATED).all_passed
    run("gradescope", "week08", "--data", SIMULATED, cwd=tmp_path)
    assert "course/week.py" in zipfile.ZipFile(tmp_path / "week08-autograder.zip").namelist()


@linux_only
def test_students_code_cannot_read_the_course(tmp_path):
    course = shutil.copytree(EXAMPLE, tmp_path / "course")
    (tmp_path / "work.py").write_text(f"# %%\nimport shortfall\n# %%\nopen({str(course / 'shortfall.py')!r}).read()\n")
    done = run("check", "week10", tmp_path / "work.py", "--course", course, "--data", SIMULATED, "--json")
    notes = " ".join(json.loads(done.stdout)["notes"])
    assert "No module named 'shortfall'" in notes and "PermissionError" in notes


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('{"lag": 0}', '{"lags": 0}', '"lags" is not a parameter of moving_volatility'),
        ('"returns": "y"', '"returns": "sample"', '"sample" is not an answer that comes before'),
        ('"10.vol"', '"10.4"', "Two tasks have the id 10.4"),
        ('"10.vol"', '"9.vol"', "is in a new week"),
        ('"units"', '"unit"', "is not a kind of mistake"),
        (".rolling(window)", ".roling(window)", "line 6: AttributeError"),
        (".shift(lag)", ".shift(lag).tolist()", "must return a Series with dates"),
        ("EXERCISES = [", "EXERCISES = [[", "SyntaxError"),
    ],
)
def test_a_fault_in_the_course_is_named_before_any_work_is_graded(old, new, words, tmp_path):
    assert old in MANUAL[0]
    with pytest.raises(UsageError, match=re.escape(words)):
        course = course_in(write_files(tmp_path, {"task.py": MANUAL[0].replace(old, new)}))
        Grader(assignment_from("week10", "", course), SIMULATED)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("lag=1", "lag=0", "does not pass: it uses returns from the forecast day"),
        ('{"power": 1}', '{"power": 0.5}', "variance-not-rooted (power=0.5) passes"),
        ('{"power": 1}', '{"lag": 0}', "is called volatility-includes-today"),
        ("`moving_vol`", "it", "does not tell students the name"),
    ],
)
def test_verify_finds_what_would_mislead_students(old, new, words, tmp_path, grader):
    made = grader(course=write_files(tmp_path, {"task.py": MANUAL[0].replace(old, new)}))
    assert words in " ".join(trial.text for trial in tried(made, made.suite.exercises[-1], True) if trial.is_fault)


def test_names_fit_the_settings_and_the_usual_ones_are_still_found(grade):
    settings = '[week10]\np = 0.05\nshort_window = 240\nsecond_security = "GE"\nother_lambdas = [0.97, 0.925]'
    text = starter(assignment_from("week10", settings), "py")
    assert all(name in text for name in ("hs_240", "ge_violation_summary", "ewma_lambda_097", "ewma_0925"))
    assert not any(name in text for name in ("hs_500", "jpm_", "ewma_090"))
    for name in ("hs_240", "hs_500"):
        work = PANDAS.only("10.2").text() + f'{name} = -y.rolling(240).quantile(0.05, interpolation="lower").shift(1)'
        task = grade(work, settings=settings)[1]["10.ex4"]
        assert (task.status, bool(task.found)) == ("passed", name == "hs_500")
