"""Week 10: backtesting Value-at-Risk."""

from riskgrader.authoring.extending import Market, Suite
from riskgrader.checks.judging import terms
from riskgrader.checks.week10 import task2_sample as task2
from riskgrader.checks.week10 import task4_historical as task4
from riskgrader.checks.week10 import task5_ewma as task5
from riskgrader.checks.week10 import task6_garch as task6
from riskgrader.checks.week10 import task7_forecast_figure as task7
from riskgrader.checks.week10 import task8_violations as task8
from riskgrader.checks.week10 import task9_coverage as task9
from riskgrader.checks.week10 import task_ex1_other_security as ex1
from riskgrader.checks.week10 import task_ex2_ratios as ex2
from riskgrader.checks.week10 import task_ex3_hypotheses as ex3
from riskgrader.checks.week10 import task_ex4_short_window as ex4
from riskgrader.checks.week10 import task_ex5_other_lambdas as ex5
from riskgrader.checks.week10 import task_ex6_rolling_garch as ex6
from riskgrader.checks.week10 import task_ex7_independence as ex7
from riskgrader.checks.week10.shared.right_forecasts import first_fit
from riskgrader.exercises.week10 import Week10


def is_usable(market: Market, settings: Week10) -> bool:
    return all(first_fit(market, settings, ticker).converged for ticker in settings.days_needed())


def is_well_behaved(market: Market, settings: Week10) -> bool:
    fits = (first_fit(market, settings, ticker) for ticker in settings.days_needed())
    return all(fit.converged and 0.85 < fit.persistence < 0.995 and fit.parameters["alpha[1]"] > 0.03 for fit in fits)


_TASKS = (task2, task4, task5, task6, task7, task8, task9, ex1, ex2, ex3, ex4, ex5, ex6, ex7)
EXERCISES = [task.EXERCISE for task in _TASKS]
SUITE = Suite([exercise for exercise in EXERCISES if exercise.parts], is_usable, is_well_behaved, terms=terms.week10)
