"""Week 6: GARCH volatility."""

from riskgrader.authoring.extending import Market, Suite
from riskgrader.checks.judging import terms
from riskgrader.checks.week06 import task4_fit_function as task4
from riskgrader.checks.week06 import task5_normal_fit as task5
from riskgrader.checks.week06 import task6_t_fit as task6
from riskgrader.checks.week06 import task7_residuals as task7
from riskgrader.checks.week06 import task8_other_models as task8
from riskgrader.checks.week06 import task_ex1_second_comparison as ex1
from riskgrader.checks.week06 import task_ex2_second_persistence as ex2
from riskgrader.checks.week06 import task_ex3_second_volatility as ex3
from riskgrader.checks.week06 import task_ex4_autocorrelation as ex4
from riskgrader.checks.week06 import task_ex5_another_security as ex5
from riskgrader.checks.week06 import task_ex6_aparch as ex6
from riskgrader.checks.week06 import task_ex7_decimals as ex7
from riskgrader.checks.week06.shared.fitting import BOTH, Fitting
from riskgrader.exercises.week06 import Week06
from riskgrader.reference.garch import Fit


def _fits(market: Market, settings: Week06) -> list[Fit]:
    return [Fitting(market, ticker, dist=dist).fit() for ticker in settings.days_needed() for dist in BOTH]


def is_usable(market: Market, settings: Week06) -> bool:
    return all(fit.converged for fit in _fits(market, settings))


def is_well_behaved(market: Market, settings: Week06) -> bool:
    return all(fit.converged and fit.persistence < 0.998 for fit in _fits(market, settings))


_TASKS = (task4, task5, task6, task7, task8, ex1, ex2, ex3, ex4, ex5, ex6, ex7)
EXERCISES = [task.EXERCISE for task in _TASKS]
SUITE = Suite([exercise for exercise in EXERCISES if exercise.parts], is_usable, is_well_behaved, terms=terms.week06)
