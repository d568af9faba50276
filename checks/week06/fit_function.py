"""6.4: the fitting function."""

from dataclasses import replace

from hypothesis import strategies as st

from riskgrader.checks.properties import SEEDS, ignores_sign, returns
from riskgrader.checks.week06.fit_mistakes import WHOLE_FIT
from riskgrader.checks.week06.fitting import BOTH, FIT_FIELDS, accepted
from riskgrader.marking.functions import Function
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
CHECK = Check("6.4", function=FIT_GARCH)
