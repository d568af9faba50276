import pytest

from tests.support import FUNCTIONS, LOOPS, PANDAS, PLAIN, kinds, mistakes, said

pytestmark = pytest.mark.sampled(one_in=2)


def follows(task):
    return task.status == "passed" and kinds(task) == {"follow-through"}


def test_a_repeated_mistake_is_charged_once(grade):
    edits = [("10.4", "-y.rolling", "y.rolling"), ("10.2", "norm.isf", "norm.ppf"), ("10.ex4", "-y.", "y.")]
    _, tasks = grade(PANDAS.only("10.9", "10.ex4").edited(*edits))
    assert mistakes(tasks["10.4"]) == {"negative-var"}
    assert all(follows(tasks[task]) for task in ("10.5", "10.6", "10.8", "10.9", "10.ex4"))


def test_a_new_mistake_on_top_of_an_old_one_is_charged(grade):
    edits = [("10.4", "-y.rolling", "y.rolling"), ("10.2", "norm.isf", "norm.ppf"), ("10.5", " ** 0.5", "")]
    task = grade(PANDAS.only("10.5").edited(*edits))[1]["10.5"]
    assert (task.status, mistakes(task), kinds(task)) == (
        "partial",
        {"variance-for-volatility"},
        {"units", "follow-through"},
    )


def test_everything_follows_from_a_wrong_sample(grade):
    _, tasks = grade(PANDAS.only("10.7", "10.9").edited(("10.2", ".iloc[-5000:]", ".iloc[-5000:].clip(-0.04, 0.04)")))
    assert kinds(tasks["10.2"]) == {"data"}
    assert all(tasks[task].status == "passed" for task in ("10.4", "10.5", "10.6", "10.7", "10.8", "10.9"))


def test_an_unnamed_mistake_follows_through_to_other_settings_and_securities(grade):
    edits = [(task, "z *", "0.002 + z *") for task in ("10.5", "10.ex5")] + [
        ("10.ex1", '"EWMA": z', '"EWMA": 0.002 + z')
    ]
    _, tasks = grade(PANDAS.only("10.ex1", "10.ex5").edited(*edits))
    assert tasks["10.5"].status == "failed"
    assert all(follows(tasks[task]) for task in ("10.8", "10.ex1", "10.ex5"))


def test_a_different_unnamed_mistake_does_not_follow_through(grade):
    edits = [("10.5", "z *", "0.002 + z *"), ("10.ex1", '"EWMA": z', '"EWMA": 0.8 * z')]
    assert grade(PANDAS.only("10.ex1").edited(*edits))[1]["10.ex1"].status == "partial"


def test_an_unnamed_mistake_in_the_fitting_function_is_charged_once(grade):
    edits = [("6.4", "arch_model(returns * 100", "arch_model(returns.clip(-0.02, 0.02) * 100")]
    _, tasks = grade(PLAIN.only("6.7", "6.ex2", "6.ex3", "6.ex4", "6.ex5").edited(*edits))
    assert tasks["6.4"].status == "failed"
    for task in ("6.5", "6.6", "6.7", "6.ex1", "6.ex2", "6.ex3", "6.ex4", "6.ex5"):
        assert follows(tasks[task]), said(tasks[task])


@pytest.mark.parametrize("junk", ["0.0", "0.02", "np.nan"])
@pytest.mark.sampled(one_in=3)
def test_junk_earns_nothing_downstream(junk, grade):
    solution = PANDAS.only("10.7", "10.9").edited(
        ("10.6", "z * np.sqrt(ahead) / 100", f'VaR["HS"] = VaR["EWMA"] = {junk}')
    )
    for task in ("10.4", "10.5"):
        solution = solution.edited((task, solution.cells[task], "pass"))
    result, _ = grade(solution)
    assert [task.id for task in result.tasks if task.score] == ["10.2"]


def test_no_violations_from_a_named_mistake_still_follow_through(grade):
    _, tasks = grade(PANDAS.only("10.9").edited(("10.6", " / 100", "")))
    assert mistakes(tasks["10.6"]) == {"var-in-percent"} and follows(tasks["10.8"]) and follows(tasks["10.9"])


def test_one_task_alone_gets_the_verdict_it_has_in_the_whole(grade):
    solution = PANDAS.only("10.9").edited(("10.4", ".shift(1)", ""))
    result, tasks = grade(solution, only=["10.9"])
    assert result.tasks == [grade(solution)[1]["10.9"]] and follows(tasks["10.9"])


def test_where_both_forms_are_there_both_must_be_right(grade):
    wrong = FUNCTIONS.only("10.4").edited(("10.4", " * value", "")).text()
    assert grade(LOOPS.only("10.4").text() + wrong)[1]["10.4"].status == "partial"
    helper = wrong.replace("value", "unused")
    task = grade(LOOPS.only("10.4").text() + helper)[1]["10.4"]
    assert task.status == "passed", said(task)


@pytest.mark.parametrize(
    "edit",
    [("p = 0.01", "p = 0.05"), ("warm_up = 1000", "warm_up = 2000"), ("warm_up = 1000", "warm_up = 500")],
)
@pytest.mark.sampled(one_in=3)
def test_one_wrong_setting_is_charged_once(edit, grade):
    solution = LOOPS.only("10.9").edited(("10.2", *edit))
    assert [t.id for t in grade(solution)[0].tasks if t.id in solution.tasks and t.status != "passed"] == ["10.4"]


def test_a_wrong_way_of_counting_follows_through_from_the_function(grade):
    counting = "def find_violations(returns, var):\n    return returns < -1.1 * var\n"
    solution = PANDAS.only("10.ex5").edited(
        ("10.8", PANDAS.cells["10.8"], counting), ("10.ex5", "(y < -", "find_violations(y, ")
    )
    _, tasks = grade(solution)
    assert tasks["10.8"].status == "failed" and follows(tasks["10.ex5"])


def test_copying_a_wrong_answer_does_not_answer_the_next_exercise(grade):
    work = PLAIN.only("6.6").edited(("6.5", "JPM", "MSFT")).text() + "aapl_comparison = comparison"
    task = grade(work, week="week06")[1]["6.ex1"]
    assert task.score == 0 and "MSFT's returns, not AAPL's" in said(task)


def test_a_function_that_fits_nothing_excuses_no_typed_number(grade):
    stub = (
        "def fit_garch(returns, dist):\n    return dict(parameters=[1e-6, 0.11, 0.8, 5], sigma=abs(returns), z=returns)"
    )
    assert grade(f"{stub}\nnu, aapl_alpha, aapl_beta = 5, 0.11, 0.8", week="week06")[0].score == 0


def test_the_difference_shown_is_the_new_one_and_not_one_carried_over(grade):
    edits = [("10.4", "-y.rolling", "0.002 - y.rolling"), ("10.9", "1 - chi2.cdf(ratio, df=1)", "1 / ratio")]
    task = grade(PANDAS.only("10.9").edited(*edits))[1]["10.9"]
    assert 'Starting from your own `violations["HS"]`, for p-value' in said(task) and "Observed rate" not in said(task)
