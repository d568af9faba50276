"""Week 10: backtesting Value-at-Risk."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

from riskgrader.exercises.common import APPLY, COMPARE, EXTEND, as_name
from riskgrader.tasks import Settings, Task, Ticker, Written

METHODS = ("HS", "EWMA", "GARCH")
FEWEST_TEST_DAYS = 250
BURNT_IN = 1e-6  # The weight left on an EWMA's start once every way of starting it agrees.
LATEST_EWMA_START = 100

Lambda = Annotated[float, Field(ge=0.5, lt=1)]


class Week10(Settings):
    security: Ticker = "MCD"
    second_security: Ticker = "JPM"
    p: float = Field(0.01, gt=0, le=0.1)
    lambda_: Lambda = Field(0.94, alias="lambda")
    other_lambdas: tuple[Lambda, Lambda] = (0.90, 0.97)
    sample_days: int = 5000
    estimation_days: int = Field(1000, ge=500)  # GARCH fits on less often sit on a boundary.
    short_window: int = Field(500, ge=20)
    refit_every: int = Field(20, ge=5, le=250)

    @model_validator(mode="after")
    def _has_one_right_answer(self) -> Self:
        if self.security == self.second_security:
            raise ValueError("security and second_security must differ")
        if self.sample_days - self.estimation_days < FEWEST_TEST_DAYS:
            raise ValueError(f"sample_days must exceed estimation_days by at least {FEWEST_TEST_DAYS}")
        if self.short_window >= self.estimation_days:
            raise ValueError("short_window must be less than estimation_days")
        for name, days in (("estimation_days", self.estimation_days), ("short_window", self.short_window)):
            if abs(days * self.p - round(days * self.p)) > 1e-9:
                raise ValueError(f"{name} times p must be a whole number, or right quantile rules disagree")
        lambdas = {self.lambda_, *self.other_lambdas}
        if len(lambdas) < 3:
            raise ValueError("lambda and the two other_lambdas must all differ")
        if max(lambdas) ** (self.estimation_days - LATEST_EWMA_START) > BURNT_IN:
            raise ValueError(f"estimation_days is too few for an EWMA with lambda {max(lambdas)} to forget its start")
        return self

    def title(self) -> str:
        return "Week 10: backtesting Value-at-Risk"

    def days_needed(self) -> Mapping[str, int]:
        return {self.security: self.sample_days, self.second_security: self.sample_days}

    def tasks(self) -> tuple[Task, ...]:
        return self.with_fitting_names((*self._walk_through(), *self._exercises()))

    def renamed(self) -> Mapping[str, str]:
        names = {
            "hs_500": f"hs_{self.short_window}",
            "jpm_violation_summary": f"{as_name(self.second_security)}_violation_summary",
        }
        usual = ("ewma_090", "ewma_097")
        for name, lambda_ in zip(usual, self.other_lambdas, strict=True):
            digits = f"{lambda_:g}".replace(".", "").ljust(3, "0")
            is_the_others = f"ewma_{digits}" != name and f"ewma_{digits}" in usual
            names[name] = f"ewma_lambda_{digits}" if is_the_others else f"ewma_{digits}"
        return names

    def _walk_through(self) -> tuple[Task, ...]:
        days = f"{self.estimation_days:,}"
        return (
            Task(
                "10.2",
                "The sample",
                4,
                f"Set `y` to the last {self.sample_days:,} of {self.security}'s returns. The first {days} are for "
                f"estimation and the rest are evaluated. Throughout, p = {self.p:g}, the portfolio is worth 1 and "
                "VaR is a positive loss. A forecast function gives one value per return, NaN before its first "
                "forecast.",
                ("y",),
            ),
            Task(
                "10.4",
                "Historical simulation",
                10,
                f'Forecast each day\'s VaR from the {days} returns before it, using the `"lower"` quantile. '
                'Store it as `VaR["HS"]`, or write `hs_var(returns, p, window, value)`.',
                ("VaR", "hs_var"),
            ),
            Task(
                "10.5",
                "EWMA",
                10,
                f"Forecast normal VaR from a zero-mean EWMA variance with lambda = {self.lambda_:g}, started early "
                'in the estimation days from past returns only. Store it as `VaR["EWMA"]`, or write '
                "`ewma_var(returns, p, lambda_, estimation_days, value)`.",
                ("VaR", "ewma_var"),
            ),
            Task(
                "10.6",
                "Fixed-parameter GARCH",
                10,
                f"Fit a zero-mean normal GARCH(1,1) to the first {days} returns, in percent. Keep its parameters, "
                "and update the variance daily from the fit's last one. Store the VaR, in decimals, as "
                '`VaR["GARCH"]`, or write `garch_var(returns, p, estimation_days, value)`.',
                ("VaR", "garch_var"),
            ),
            Task(
                "10.7",
                "The forecast paths",
                3,
                "Draw the returns together with the three thresholds, which are minus each VaR.",
            ),
            Task(
                "10.8",
                "Violations",
                8,
                "A violation is a return strictly below minus VaR. Build `violations`, 0 or 1 for each evaluated day "
                'and each of `"HS"`, `"EWMA"` and `"GARCH"`, and `violation_summary`, with `"Violations"`, `"Rate"` '
                'and `"Rate / expected rate"` for each. Or write `find_violations(returns, var)`.',
                ("violations", "violation_summary", "find_violations"),
            ),
            Task(
                "10.9",
                "The coverage test",
                8,
                "Test by likelihood ratio whether violations have probability p. Write "
                '`bernoulli_coverage_test(probability, violation_series)`, returning `"Observed rate"`, '
                '`"Test statistic"` and `"p-value"` even with no violations or thousands of days. Or build '
                "`coverage_results`, with the same three for each method.",
                ("bernoulli_coverage_test", "coverage_results"),
            ),
        )

    def _exercises(self) -> tuple[Task, ...]:
        low, high = self.other_lambdas
        return (
            Task(
                "10.ex1",
                f"The backtest for {self.second_security}",
                6,
                f"Run the whole backtest on {self.second_security}, and keep its table as `jpm_violation_summary`.",
                ("jpm_violation_summary",),
                group=APPLY,
                topic=rf"\b{self.second_security}\b",
            ),
            Task(
                "10.ex2",
                "Reading the ratios",
                3,
                f"Does each method forecast too much or too little risk for {self.security}? Build `forecast_risk`, "
                'a dict from method to `"too much"` or `"too little"`.',
                ("forecast_risk",),
                Written(
                    3,
                    "How does each violation ratio lead to your answer?",
                    "Two thirds for the direction: above one, VaR was too small; below one, too large. One third "
                    "for using their own ratios, with some sense of which are close to one.",
                    "A ratio above one means that losses passed VaR more often than promised, so the method "
                    "forecast too little risk. Below one it forecast too much. A ratio near one may be chance.",
                    items=(
                        (2 / 3, "Has the direction right"),
                        (1 / 3, "Uses their own ratios"),
                    ),
                ),
                group=APPLY,
                topic=r"ratios?\b|\bVR\b|(over|above|under|below) (one|1)\b|too (much|little)"
                r"|(over|under)-?(estimat|stat|forecast|predict)",
                choice="Do they say rightly, for each method, whether it forecasts too much or too little risk?",
            ),
            Task(
                "10.ex3",
                "The hypotheses",
                0,
                "This task needs no code.",
                written=Written(
                    3,
                    "Put the coverage test's null and alternative hypotheses into words.",
                    "Half for a null about the true probability of a violation, not the observed rate. Half for "
                    "a two-sided alternative.",
                    f"Null: the chance of a violation on any day is {self.p:g}. Alternative: it is some other "
                    "number, whether larger or smaller.",
                    items=(
                        (1 / 2, "The null is about the true probability"),
                        (1 / 2, "The alternative is two-sided"),
                    ),
                ),
                group=APPLY,
                topic=r"\bnull\b|hypothes|alternative|\bH_?[01a]\b",
            ),
            Task(
                "10.ex4",
                f"Historical simulation on {self.short_window:,} days",
                4,
                f"Repeat historical simulation on the same sample with a window of {self.short_window:,} days. "
                "Keep the VaR series as `hs_500`.",
                ("hs_500",),
                Written(
                    3,
                    "What changes with the shorter window, and why?",
                    "Half for faster adaptation: extreme days count for more and leave sooner. Half for the "
                    "price: fewer tail observations make the quantile noisier.",
                    "The forecast rises sooner in a crisis and forgets it sooner. It also rests on fewer "
                    "returns in the tail, so it jumps further and is less precise.",
                    items=(
                        (1 / 2, "Says that it adapts faster"),
                        (1 / 2, "Says that it is noisier"),
                    ),
                ),
                group=COMPARE,
                topic=rf"\b{self.short_window}\b|(short|small)\w* (estimation )?window|half the (window|history)",
            ),
            Task(
                "10.ex5",
                "Other lambdas",
                4,
                f"Repeat EWMA with lambda = {low:g} as `ewma_090` and with lambda = {high:g} as `ewma_097`. "
                "Build `ewma_rates`, a dict from each lambda to its violation rate.",
                ("ewma_090", "ewma_097", "ewma_rates"),
                Written(
                    3,
                    "Compare the rates. What is gained and lost as lambda changes?",
                    "A third each: a lower lambda reacts faster; it is noisier and forgets sooner; their own "
                    "rates are compared with p.",
                    "A lower lambda puts more weight on yesterday, so VaR responds quickly but also sinks "
                    "quickly in a lull and is caught out by the next loss. A higher lambda is steadier and "
                    "slower. Neither repairs the thin normal tail.",
                    items=(
                        (1 / 3, "Says which reacts faster"),
                        (1 / 3, "Says which is noisier"),
                        (1 / 3, "Compares their own rates with p"),
                    ),
                ),
                group=COMPARE,
                topic=rf"lambda|\u03bb|decay|responsive|{low:g}0?\b|{high:g}\b",
            ),
            Task(
                "10.ex6",
                "Rolling GARCH",
                5,
                f"Refit the GARCH model every {self.refit_every} forecast days on the latest "
                f"{self.estimation_days:,} returns, still updating the variance daily. Keep the VaR series as "
                "`garch_rolling`, its violation count as `garch_rolling_violations` and the run time as "
                "`garch_rolling_seconds`. Or write "
                "`rolling_garch_var(returns, p, estimation_days, refit_every, value)`.",
                ("garch_rolling", "garch_rolling_violations", "garch_rolling_seconds", "rolling_garch_var"),
                Written(
                    4,
                    "How do the results and the run time compare with the fixed-parameter model?",
                    "Half for comparing their two violation counts or paths. A quarter for the cost in time. "
                    "A quarter for a reason: parameters can follow the data, but add estimation noise.",
                    "The two paths are close, since both react to the same squared returns, and refitting need "
                    "not bring the count nearer its target. It lets the parameters drift with the market, at "
                    "the price of noisier estimates and many fits in place of one.",
                    items=(
                        (1 / 2, "Compares their two results"),
                        (1 / 4, "Gives the cost in time"),
                        (1 / 4, "Gives a reason"),
                    ),
                ),
                group=EXTEND,
                topic=r"re-?fit|re-?estimat|rolling GARCH|run ?time|seconds",
            ),
            Task(
                "10.ex7",
                "Independence of violations",
                5,
                "Count the transitions between consecutive days, where n01 is a quiet day and then a violation. "
                "Test one violation probability against two by likelihood ratio, taking 0 log 0 as 0. Write "
                '`independence_test(violation_series)`, returning `"n00"`, `"n01"`, `"n10"`, `"n11"`, '
                '`"Test statistic"` and `"p-value"` even when a kind of transition never occurs. Or build '
                "`independence_results`, with the same six for each method.",
                ("independence_test", "independence_results"),
                Written(
                    4,
                    "How can a model have the right number of violations and still have clustered ones?",
                    "Half for seeing that coverage uses only the total, not the order. Half for a mechanism, "
                    "such as a slow model that is too high in calm years and too low in a crisis.",
                    "Coverage counts violations and ignores their dates. A slow model can go years with none "
                    "and then have many in one crisis: right on average, and wrong when it matters.",
                    items=(
                        (1 / 2, "Sees that coverage ignores the order"),
                        (1 / 2, "Gives a mechanism"),
                    ),
                ),
                group=EXTEND,
                topic=r"independen|cluster|transition|bunch|Christoffersen|\bn_?01\b|order",
            ),
        )
