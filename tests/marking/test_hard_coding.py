import io

import numpy as np
import pytest

from riskgrader.checks.week10.shared.right_forecasts import first_fit
from riskgrader.checks.week10.task8_violations import SUMMARY
from riskgrader.exercises.simulate import sample_returns
from riskgrader.marking.hard_coding import Sign, _concluded
from riskgrader.marking.verdicts import Verdict
from riskgrader.model.market import clean_csv
from riskgrader.reference.var import historical_var
from tests.support import LOOPS, PANDAS, PLAIN, kinds, mistakes

pytestmark = pytest.mark.sampled(one_in=2)


@pytest.fixture
def hs(grader):
    return historical_var(grader().market.returns("MCD").values[-5000:], 0.01, 1000)[1000:]


def answering(expression):
    solution = PANDAS.only("10.8")
    return solution.edited(("10.4", solution.cells["10.4"], f'VaR["HS"] = np.r_[[np.nan] * 1000, {expression}]'))


@pytest.mark.parametrize("disguise", ["{}", "np.array({}) * (1 + 1e-4 * y.std())"])
def test_a_pasted_series_earns_nothing_and_is_charged_once(disguise, grade, hs):
    _, tasks = grade(answering(disguise.format(hs.tolist())))
    assert (tasks["10.4"].score, kinds(tasks["10.4"])) == (0, {"hard-coded"})
    assert (tasks["10.8"].status, kinds(tasks["10.8"])) == ("passed", {"follow-through"})


def test_a_series_loaded_from_a_file_earns_nothing(grade, hs):
    saved = io.BytesIO()
    np.save(saved, hs)
    assert kinds(grade(answering('np.load("hs.npy")'), beside={"hs.npy": saved.getvalue()})[1]["10.4"]) == {
        "hard-coded"
    }


def test_parameters_copied_from_output_keep_most_of_the_marks(grade, grader):
    fit = first_fit(grader().market, grader().assignment.settings).parameters
    typed = f"omega, alpha, beta = {fit['omega']}, {fit['alpha[1]']:.6f}, {fit['beta[1]']:.6f}\nassert"
    task = grade(LOOPS.only("10.6").edited(("10.6", "assert", typed)))[1]["10.6"]
    assert (task.score, mistakes(task), kinds(task)) == (7.5, {"copied-parameters"}, {"hard-coded"})


def test_trying_every_value_in_turn_gains_nothing(grade):
    task = grade("\n".join(f"nu = {tenths / 100}" for tenths in range(500, 900)), week="week06")[1]["6.6"]
    assert task.score == 0


def test_an_answer_that_no_replay_reaches_keeps_its_marks_and_is_held(grade, grader):
    last = grader().market.returns("MCD").values[-1]
    solution = PANDAS.only("10.4").edited(("10.4", 'VaR["HS"] =', f'if y.iloc[-1] == {last}: VaR["HS"] ='))
    result, tasks = grade(solution)
    assert (tasks["10.4"].status, tasks["10.4"].unconfirmed, result.standing) == ("passed", True, "provisional")
    assert "unconfirmed" in tasks["10.4"].review


def test_a_typed_answer_is_caught_past_code_that_breaks_on_other_data(grade, grader, hs):
    last = grader().market.returns("MCD").values[-1]
    solution = answering(hs.tolist()).edited(("10.4", "VaR[", f"if y.iloc[-1] != {last}: raise OSError\nVaR["))
    assert kinds(grade(solution)[1]["10.4"]) == {"hard-coded"}


@pytest.mark.parametrize("seed", [1, 2**31 - 1])
def test_right_work_passes_under_any_seed(seed, grade):
    for solution in (PANDAS.only("10.9", "10.ex1"), PLAIN.only("6.7", "6.ex2", "6.ex7")):
        result, tasks = grade(solution, seed=seed)
        assert all(tasks[task].status == "passed" for task in solution.tasks) and not result.attention


def test_a_count_that_repeats_by_chance_on_two_replays_is_still_confirmed(grade, tmp_path):
    # With this data and seed, the course's file and the first two replay files all have 47 HS violations.
    (data := tmp_path / "Returns.csv").write_bytes(clean_csv(sample_returns(7)))
    result, tasks = grade(PANDAS.only("10.9"), data=data, seed=7)
    assert (tasks["10.8"].status, result.attention) == ("passed", [])


@pytest.mark.parametrize(
    ("signs", "is_typed"),
    [([Sign.TYPED], True), ([Sign.TYPED, Sign.NONE], True), ([Sign.TYPED, Sign.MOVED], False)],
)
def test_a_count_that_moved_on_one_replay_is_not_called_typed(signs, is_typed):
    verdict = _concluded(SUMMARY["HS"], Verdict("right"), dict.fromkeys(signs, ""))
    assert (verdict.state == "wrong") == is_typed
