"""Every kind of answer in a worked solution, attempted as students would."""

import re

import pytest

from tests.support import SIMULATED, kinds, mistakes, said, write_files

CODE = {
    "": """import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import stats
data = pd.read_csv("Daily.csv", index_col="date", parse_dates=True)
weights = pd.read_csv("Weights.csv", index_col="name")["share"]""",
    "Q1": """moments = pd.DataFrame({"mean": data.mean(), "sd": data.std()})  # answer
cov = data.cov()  # answer
riskiest = moments["sd"].idxmax()  # answer
print(moments, cov, riskiest)""",
    "Q2": """y = data @ weights
forecast = 2.5 * y.rolling(100).std().shift(1)  # answer
hits = (y < -forecast).iloc[100:].astype(int)  # answer
count = hits.sum()  # answer
print("violations", count)""",
    "Q3": """fit = arch_model(100 * y, mean="Zero").fit(disp="off")  # answer
persistence = fit.params["alpha[1]"] + fit.params["beta[1]"]  # answer
print("persistence", persistence)""",
    "Q4": """def smooth(returns, weight):  # answer
    return ((returns**2).ewm(alpha=1 - weight, adjust=False).mean() ** 0.5).shift(1)
level = smooth(y, 0.94).iloc[-1]  # answer
# mistake (look-ahead, keeps 10%): level = y.abs().iloc[-1]  # is the last day's own move. Use the function.
print("level", level)""",
    "Q5": """var_normal = -stats.norm.ppf(0.01) * y.std()  # answer
print("VaR", var_normal)""",
    "Q6": """draws = np.random.default_rng(1).normal(0, y.std(), 20_000)
var_mc = -np.quantile(draws, 0.01)  # answer
print("VaR", var_mc)""",
    "Q7": """plt.plot(y)
plt.plot(-forecast, label="threshold")
plt.show()""",
    "Q8": """largest = weights.max() / (weights**2).sum()  # answer
print(largest)""",
}
PROMPTS = {"Q1": "Use ddof = 1, and give decimals."}


def written(code, points=""):
    cells = (
        f"# %% [markdown]\n# ## {task} Title{points}\n#\n# {PROMPTS.get(task, '')}\n\n# %%\n{text}\n"
        if task
        else f"# %%\n{text}\n"
        for task, text in code.items()
    )
    return "\n".join(cells)


@pytest.fixture(scope="module")
def attempt(grade, tmp_path_factory):
    rows = [",".join(line.split(",")[:4]) for line in SIMULATED.read_text("utf-8").splitlines()]
    files = {"Daily.csv": "\n".join(rows[:1201]), "Weights.csv": "name,share\nAAPL,0.55\nC,0.3\nGE,0.15\n"}
    course = write_files(tmp_path_factory.mktemp("course"), files | {"sheet.py": written(CODE, " (12 points)")})

    def attempt(*edits, own_names=False, beside=None, **replaced):
        text = written({task: code for task, code in (CODE | replaced).items() if code is not None})
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        if own_names:
            for name in ("moments", "cov", "riskiest", "forecast", "hits", "count", "fit", "smooth", "level", "var_"):
                text = re.sub(rf"(?<![.\w\"]){name}", f"my_{name[::-1]}", text)
        return grade(text, beside=beside, week="sheet", course=course, data=course)[1]

    return attempt


def lost(tasks):
    return {task.id for task in tasks.values() if task.status != "passed" or task.review}


@pytest.mark.parametrize("own_names", [False, True])
def test_right_work_passes(own_names, attempt):
    tasks = attempt(("default_rng(1)", "default_rng(77)"), own_names=own_names)
    assert not lost(tasks), [(said(tasks[task]), tasks[task].review) for task in lost(tasks)]


WORKED_CASES = [
    (("data.cov()", "data.cov(ddof=0)"), "Q1", "other-ddof"),
    ((".std().shift(1)", ".std()"), "Q2", "includes-today"),
    (("rolling(100)", "rolling(60)"), "Q2", "other-number"),
    (("rolling(100)", "rolling(99)"), "Q2", "window-off-by-one"),
    ((', mean="Zero"', ""), "Q3", "option-dropped"),
    ((" ** 0.5).shift(1)", " ** 0.5)"), "Q4", "includes-today"),
    (("smooth(y, 0.94).iloc[-1]", "abs(y.iloc[-1])"), "Q4", "own-mistake-1"),
    (("-stats.norm.ppf", "stats.norm.ppf"), "Q5", "wrong-sign"),
    (("plot(-forecast", "plot(forecast"), "Q7", "drawn-with-the-wrong-sign"),
]


@pytest.mark.parametrize("own_names", [False, True])
@pytest.mark.parametrize(("edit", "task", "mistake"), WORKED_CASES)
@pytest.mark.sampled(one_in=2)
def test_a_slip_is_named_and_charged_once(edit, task, mistake, own_names, attempt):
    tasks = attempt(edit, own_names=own_names)
    assert lost(tasks) == {task} and mistake in mistakes(tasks[task]), [said(tasks[each]) for each in lost(tasks)]


def test_a_wrong_array_costs_what_the_same_table_does(attempt):
    as_table, as_array = (attempt(("data.cov()", code))["Q1"] for code in ("250 * data.cov()", "250 * np.cov(data.T)"))
    assert as_table.score == as_array.score < 12 and kinds(as_array) == {"units"}


@pytest.mark.parametrize("own_names", [False, True])
def test_half_a_table_earns_half_its_marks(own_names, attempt):
    task = attempt(Q1=CODE["Q1"].replace('"mean": data.mean(), ', ""), own_names=own_names)["Q1"]
    assert task.score == 10 and task.status == "partial"


def test_another_questions_number_is_no_simulation(attempt):
    assert attempt(Q6=None)["Q6"].score == 0
    task = attempt(Q6="var_mc = var_normal")["Q6"]
    assert task.score == 0 and mistakes(task) == {"not-simulated"}


def test_an_unnamed_mistake_is_traced_to_its_step_and_followed_through(attempt):
    tasks = attempt(
        ("2.5 * y.rolling(100).std().shift(1)", "risk + 0.001"),
        ("forecast =", "risk = y.abs().shift(1) ** 0.9\nforecast ="),
    )
    assert lost(tasks) == {"Q2"} and tasks["Q2"].review
    assert "agrees with ours as far as `y`" in said(tasks["Q2"]) and "cannot match is `risk`" in said(tasks["Q2"])


def test_a_wrong_step_that_is_no_answer_is_followed_through(attempt):
    tasks = attempt(("y = data @ weights", "y = (data @ weights).clip(-0.02, 0.03)"))
    assert lost(tasks) == {"Q2"}, [said(tasks[each]) for each in lost(tasks)]
    assert kinds(tasks["Q5"]) == {"follow-through"}


def test_a_typed_answer_is_caught_and_a_typed_constant_is_held(attempt):
    right = attempt()
    var, largest = (float(right[task].considered[1].split("(")[1].split(")")[0]) for task in ("Q5", "Q8"))
    tasks = attempt(Q5=f"var_normal = {var}", Q8=f"largest = {largest}")
    assert kinds(tasks["Q5"]) == {"hard-coded"} and tasks["Q5"].score == 0
    assert tasks["Q8"].review and not kinds(tasks["Q8"])


def test_a_wrong_word_is_wrong_and_a_plotly_figure_is_right(attempt):
    figure = "import plotly.express as px\npx.line(pd.DataFrame({'y': 100 * y, 'VaR': -100 * forecast})).show()"
    tasks = attempt(("idxmax", "idxmin"), Q7=figure)
    assert lost(tasks) == {"Q1"} and (tasks["Q1"].score, tasks["Q1"].review) == (8, "")


def test_a_students_copy_of_the_data_follows_the_replay(attempt):
    own = b"date,AAPL,C,GE\n2000-01-03,0.01,0.02,0.01\n"
    assert not lost(attempt(('"Daily.csv"', '"mine.csv"'), beside={"mine.csv": own}))


@pytest.mark.parametrize(
    "code",
    [
        {
            "Q4": CODE["Q4"].replace(
                "def smooth(returns, weight):  # answer\n    return", "smooth = lambda returns, weight:"
            )
        },
        {"Q5": 'print("VaR", round(-100 * stats.norm.ppf(0.01) * y.std(), 3), "%")'},
        {"Q7": "plt.plot(y)\nplt.fill_between(y.index, -forecast, 0)\nplt.show()"},
        {
            "Q1": CODE["Q1"].replace("riskiest = ", "# ").replace(", riskiest", "")
            + "\nfor name in data:\n    print(name)\nprint('riskiest:', data.std().idxmax())"
        },
    ],
    ids=["a lambda", "in percent", "a shaded area", "a printed word"],
)
def test_other_ways_of_giving_an_answer_pass(code, attempt):
    tasks = attempt(own_names=True, **code)
    assert not lost(tasks), [(said(tasks[task]), tasks[task].review) for task in lost(tasks)]


@pytest.mark.parametrize("shown", ['"VaR", {}', "'VaR %.4f' % ({})"])
def test_percent_with_no_sign_is_a_slip_in_the_units(shown, attempt):
    task = attempt(Q5=f"print({shown.format('-100 * stats.norm.ppf(0.01) * y.std()')})")["Q5"]
    assert mistakes(task) == {"in-percent"}


def test_an_unexplained_table_is_read_by_its_rows_and_columns(attempt):
    task = attempt(Q1=CODE["Q1"].replace("data.cov()", "np.cov(data.T) + 1e-5 * np.eye(3)"), own_names=True)["Q1"]
    assert task.score == pytest.approx(12 - 4 * 3 / 9, abs=0.01) and task.review


def test_a_function_is_tried_with_other_values_of_an_argument_that_is_zero(grade, tmp_path):
    code = (
        "import numpy as np\ndef short(x, target):  # answer\n    return np.minimum(x - target, 0.0)\nshort(-0.5, 0.0)"
    )
    course = write_files(tmp_path, {"sheet.py": written({"Q1": code}, " (12 points)")})
    work = written({"Q1": code.replace("x - target, 0.0", "x, target")})
    assert grade(work, week="sheet", course=course, data=course)[1]["Q1"].status != "passed"
