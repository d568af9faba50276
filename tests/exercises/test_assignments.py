import pandas as pd
import pytest
from scipy.stats import kurtosis

from benchmarks.example_class import example_work
from riskgrader.courses.builtin import COURSE
from riskgrader.exercises.returns_file import load_market
from riskgrader.exercises.simulate import is_sample, sample_returns, trading_days
from riskgrader.reference.diagnostics import ljung_box
from riskgrader.runner.documents import read_document
from tests.support import ROOT, SIMULATED


@pytest.mark.parametrize("week", COURSE.weeks)
def test_each_week_is_out_of_100_and_every_automatic_task_has_a_check(week):
    tasks = COURSE.weeks[week]().tasks()
    assert sum(task.max_score for task in tasks) == 100
    assert [exercise.id for exercise in COURSE.suite(week).exercises] == [
        task.id for task in tasks if task.is_automatic
    ]
    assert all(f"`{name}" in task.prompt for task in tasks for name in task.names)


def test_the_sample_has_fat_tails_and_turbulent_spells():
    returns = sample_returns()["MCD"].to_numpy()
    assert kurtosis(returns) > 2 and ljung_box(returns**2)[1] < 1e-6


def test_the_sample_has_the_courses_dates_and_only_it_is_called_simulated(real_data):
    real = load_market(real_data, {"MCD": 1})
    assert list(trading_days()) == list(real.frame.index)
    assert is_sample(load_market(SIMULATED, {"MCD": 1}).frame) and not is_sample(real.frame)


def test_the_examples_are_up_to_date():
    assert abs(pd.read_csv(SIMULATED, index_col=0).to_numpy() - sample_returns().to_numpy()).max() < 1e-7
    for name, solution in example_work().items():
        path = ROOT / "examples" / name
        assert (
            read_document(name, path.read_bytes()).code == read_document(name, solution.text(path.suffix).encode()).code
        )
