"""6.4: the fitting function."""

from dataclasses import replace

from hypothesis import strategies as st

from riskgrader.checks.properties import SEEDS, ignores_sign, returns
from riskgrader.checks.week06.fit_mistakes import FITTING, WHOLE_FIT
from riskgrader.checks.week06.fits_made import is_in_a_function
from riskgrader.checks.week06.fitting import BOTH, FIT_FIELDS, SIGMA, accepted, as_variances
from riskgrader.marking.fields import Field, series
from riskgrader.marking.functions import Function
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.model import Check
from riskgrader.marking.search import one_of
from riskgrader.marking.tolerance import Tolerance

# A thousand days pin the optimum down less tightly than the course's six thousand. Mistakes still show in sigma and z.
_LOOSER = {"omega": Tolerance(rel=1e-2), "nu": Tolerance(rel=1e-2)}
_LOOSER |= dict.fromkeys(("alpha[1]", "beta[1]"), Tolerance(abs=1e-3))

FIT_GARCH = Function(
    "fit_garch",
    ("returns", "dist"),
    [replace(field, tolerance=_LOOSER.get(field.key, field.tolerance)) for field in FIT_FIELDS],
    lambda sample, dist: accepted(sample, [""], [dist]),
    st.tuples(st.builds(returns, one_of((1000, 1100)), one_of(SEEDS)), one_of(BOTH)),
    examples=[(returns(1100, 1), "t"), (returns(1100, 2), "normal")],
    course_case=lambda context: (context.market.returns(context.settings.security), "normal"),
    mistakes=WHOLE_FIT,
    properties=[ignores_sign([(returns(1100, 2), "normal")])],
    count=4,
)
# Under another name, a function is judged by the fits that it made.
FITS_MADE = Matches(
    "",
    [Field("sigma", SIGMA, read=series)],
    lambda context: accepted(context.market, context.market.tickers, BOTH),
    FITTING,
    search=Search(
        "fitting function",
        is_daily=True,
        units=lambda _: (1, 100, 1e4),
        also=lambda c: as_variances(accepted(c.market, c.market.tickers, BOTH)),
        where=is_in_a_function,
        is_exclusive=False,
    ),
)
CHECK = Check("6.4", function=FIT_GARCH, extras=[FITS_MADE])
