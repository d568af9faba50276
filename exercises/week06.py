"""Week 6: GARCH volatility."""

from collections.abc import Mapping
from typing import Self

from pydantic import model_validator

from riskgrader.exercises.common import APPLY, COMPARE, EXTEND, as_name
from riskgrader.tasks import Settings, Task, Ticker, Written

FEWEST_DAYS = 1000  # Shorter samples often put the estimates on a boundary, where right answers disagree.


class Week06(Settings):
    security: Ticker = "JPM"
    second_security: Ticker = "AAPL"

    @model_validator(mode="after")
    def _two_securities(self) -> Self:
        if self.security == self.second_security:
            raise ValueError("security and second_security must differ")
        return self

    def title(self) -> str:
        return "Week 6: GARCH volatility"

    def days_needed(self) -> Mapping[str, int]:
        return {self.security: FEWEST_DAYS, self.second_security: FEWEST_DAYS}

    def tasks(self) -> tuple[Task, ...]:
        return self.with_fitting_names((*self._walk_through(), *self._exercises()))

    def renamed(self) -> Mapping[str, str]:
        figures = ("comparison", "preferred", "alpha", "beta", "persistence", "sigma", "turbulent")
        return {f"aapl_{figure}": f"{as_name(self.second_security)}_{figure}" for figure in figures}

    def _walk_through(self) -> tuple[Task, ...]:
        return (
            Task(
                "6.4",
                "A function that fits GARCH",
                12,
                "Write `fit_garch(returns, dist)`. It fits a zero-mean GARCH(1,1) with `arch` to 100 times the "
                'decimal `returns`, where `dist` is `"normal"` or `"t"`. It returns a dict with `"parameters"`, '
                '`"sigma"` (conditional volatility) and `"z"` (standardised residuals), all back in decimal units. '
                'Label the parameters as arch does: `"omega"`, `"alpha[1]"`, `"beta[1]"` and, for t, `"nu"`.',
                ("fit_garch",),
            ),
            Task(
                "6.5",
                "Normal GARCH(1,1)",
                9,
                f"Fit the normal model to all of {self.security}'s returns. Keep that dict as `garch_normal`, "
                "and alpha + beta as `persistence`.",
                ("garch_normal", "persistence"),
            ),
            Task(
                "6.6",
                "Student-t GARCH",
                10,
                "Fit the Student-t model to the same returns as `garch_t`, with its degrees of freedom in `nu`. "
                'Build `comparison`, a table of `"AIC"` and `"BIC"` (percentage scale) for `"Normal GARCH"` and '
                '`"Student-t GARCH"`.',
                ("garch_t", "nu", "comparison"),
            ),
            Task("6.7", "Standardised residuals", 5, "Keep the t model's standardised residuals as `z`.", ("z",)),
            Task(
                "6.8",
                "Other models",
                9,
                "Fit three more zero-mean models to the same percentage returns: ARCH(1) with normal errors, and "
                "APARCH(1,1,1) with t and with skewed-t errors. Build `advanced_comparison`, a table of "
                '`"AIC"` and `"BIC"` for `"ARCH(1)"`, `"APARCH-t"` and `"APARCH-skewt"`.',
                ("advanced_comparison",),
            ),
        )

    def _exercises(self) -> tuple[Task, ...]:
        first, second = self.security, self.second_security
        return (
            Task(
                "6.ex1",
                f"Both models for {second}",
                6,
                f"Build `aapl_comparison`, laid out like `comparison`, for {second}. Set `aapl_preferred` to "
                '`"normal"` or `"t"`, whichever the criteria favour.',
                ("aapl_comparison", "aapl_preferred"),
                group=APPLY,
                topic=r"\b[AB]IC\b|criteri|fat\w* tail|heav\w+ tail|Student",
                choice="Do they prefer the model that their AIC and BIC favour?",
            ),
            Task(
                "6.ex2",
                f"Persistence of {second}",
                4,
                f"From one of the two {second} models, take `aapl_alpha`, `aapl_beta` and `aapl_persistence`.",
                ("aapl_alpha", "aapl_beta", "aapl_persistence"),
                Written(
                    4,
                    'In one sentence, what does this persistence mean? Do not say "the number is high".',
                    "Half for saying that it measures how long a shock to volatility lasts. Half for reading "
                    "their own figure: near one, shocks fade slowly. No credit for claiming that volatility "
                    "itself is high, or for the forbidden phrase alone.",
                    "Nearly all of a surprise in today's variance survives until tomorrow, so after a large "
                    "move volatility needs weeks or months to settle back.",
                    forbidden_phrase="the number is high",
                    items=(
                        (1 / 2, "Says that it measures how long a shock lasts"),
                        (1 / 2, "Reads their own figure"),
                    ),
                ),
                group=APPLY,
                topic=r"persist|half-life|halve|alpha|beta|shock|decay|fade|dies? ",
            ),
            Task(
                "6.ex3",
                f"Volatility of {second}",
                6,
                f"Keep {second}'s daily conditional volatility, from either model, as `aapl_sigma` and draw it. "
                "Set `aapl_turbulent` to the first and last date of a clearly turbulent period, in the form "
                '`("YYYY-MM-DD", "YYYY-MM-DD")`.',
                ("aapl_sigma", "aapl_turbulent"),
                group=APPLY,
                topic=r"turbulen|dot-?com|crisis|crash|covid|\b20[012]\d\b|spike|peak|volatility (plot|chart)",
                choice="Do they name a period in which their volatility is clearly high?",
            ),
            Task(
                "6.ex4",
                "What the model removed",
                5,
                f"For {first} or {second}, compute the autocorrelations at lags 1 to 20 of the squared returns, "
                "`acf_squared_returns`, and of either model's squared standardised residuals, "
                "`acf_squared_residuals`. Use one security for both. Each is a sequence of 20 numbers, in order "
                "of lag; a first value for lag 0 is ignored.",
                ("acf_squared_returns", "acf_squared_residuals"),
                Written(
                    5,
                    "Compare the two. What has the model taken out of the returns?",
                    "Two fifths for the contrast: large, slowly fading autocorrelations against ones near zero. "
                    "Three fifths for naming what went: volatility clustering, the predictable part of the variance.",
                    "Squared returns stay correlated for many days, while squared residuals are close to "
                    "uncorrelated. Dividing by the fitted volatility has taken out the clustering. The fat "
                    "tails are partly still there.",
                    items=(
                        (2 / 5, "Contrasts the two sets of autocorrelations"),
                        (3 / 5, "Names volatility clustering"),
                    ),
                ),
                group=COMPARE,
                topic=r"autocorr|ACF|Ljung|cluster|remov|residual|squared|bunch",
            ),
            Task(
                "6.ex5",
                "Another security",
                5,
                f"Set `other_ticker` to any security but {first}, and `other_persistence` to its persistence "
                f'under either model. Set `more_persistent` to that ticker or `"{first}"`.',
                ("other_ticker", "other_persistence", "more_persistent"),
                group=COMPARE,
                topic=rf"(more|less|as) persistent|(than|with|to|from) {first}|{first}.s"
                r"|another (security|stock)|other (security|stock)",
                choice=f"Do they say rightly whether their security or {first} is the more persistent?",
            ),
            Task(
                "6.ex6",
                "GARCH against APARCH-t",
                5,
                f'For {first} or {second}, build `aparch_comparison`, a table of `"AIC"` and `"BIC"` for `"GARCH"` '
                '(normal or t) and `"APARCH-t"`. Set `aparch_preferred` to the label that the criteria favour.',
                ("aparch_comparison", "aparch_preferred"),
                Written(
                    5,
                    "What can APARCH describe that GARCH(1,1) cannot?",
                    "Four fifths for asymmetry: falls and rises of one size may move volatility differently. "
                    "One fifth for linking that to their AIC and BIC, or for the estimated power.",
                    "APARCH lets a loss raise volatility more than an equal gain, the leverage effect, and it "
                    "estimates the power of volatility where GARCH fixes it at two. Lower AIC and BIC say that "
                    "the extra parameters earn their keep.",
                    items=(
                        (4 / 5, "Explains the asymmetry"),
                        (1 / 5, "Links it to their criteria, or to the power"),
                    ),
                ),
                group=EXTEND,
                topic=r"APARCH|asymmetr|leverage|gamma|bad news",
                choice="Do they prefer the model that their AIC and BIC favour?",
            ),
            Task(
                "6.ex7",
                "Decimals against percentages",
                4,
                f"Fit the normal model to {first}'s unscaled returns with `rescale=False`, with a zero mean. Keep "
                "its `omega`, `alpha[1]` and `beta[1]` under those labels in `decimal_parameters`, a dict or a Series, "
                "just as the optimiser left them. Set `omega_factor` to what omega is multiplied "
                "by when returns are multiplied by 100. Set `loglik_shift` to what must be added to the "
                "percentage-scale log-likelihood to put it on the decimal scale. Both are the exact constants "
                "that theory gives, not differences between your two fits.",
                ("decimal_parameters", "omega_factor", "loglik_shift"),
                Written(
                    6,
                    "What does the scale of the returns do to the optimiser, the parameters and the likelihood?",
                    "A third each. Optimiser: on decimals it can stop early, even while reporting success. "
                    "Parameters: only omega has units. Likelihood: comparable only after the shift. Do not "
                    "expect a failure flag, or equal alpha and beta.",
                    "On decimals omega is a millionth of the other parameters, and the optimiser tends to stop "
                    "near its starting values though it reports success. In theory alpha and beta are unchanged "
                    "and omega shrinks by 100 squared. After adding n ln 100 the percentage fit has the higher "
                    "likelihood, which shows that the decimal fit fell short.",
                    items=(
                        (1 / 3, "Explains the optimiser"),
                        (1 / 3, "Explains the parameters"),
                        (1 / 3, "Explains the likelihood"),
                    ),
                ),
                group=EXTEND,
                topic=r"decimal|percent|scal(e|ing)|Jacobian|optimi[sz]er|converg|omega|starting val",
                choice="Do they have omega's factor, 100 squared, and the shift in log-likelihood, n ln 100?",
            ),
        )
