"""What is said of each slip in a library call, and which functions and options are taken for each other."""

from typing import Any

from riskgrader.worked.editing import Idea
from riskgrader.worked.slips_of_indexes import OTHER_END

READ_THE_DOCS = "Look up what that function does by default, and compare it with the task."
_DDOF = r"(?i)ddof|n *[-\u2212] *1|sample (st|var|cov)|unbiased|population|divi\w+ by"
_QUANTILE_RULE = (
    r"(?i)interpolat|smallest|lowest|worst|largest|method *=|order stat|default|np\.(perc|quant)|\.quantile"
)

OTHER_DIVISOR = Idea(
    "other-ddof",
    "method",
    "divides by n where n - 1 is needed, or the other way round",
    "NumPy divides a variance by n unless it is given `ddof=1`. pandas divides by n - 1.",
    0.75,
    True,
    _DDOF,
)
OTHER_QUANTILE_RULE = Idea(
    "other-quantile-rule",
    "method",
    "uses another rule for the quantile than the task gives",
    "NumPy and pandas interpolate between two values unless they are told not to.",
    0.75,
    True,
    _QUANTILE_RULE,
)
RETURNS = "A log return is log(today / yesterday), and a simple return is today / yesterday - 1."
SIMPLE_RETURNS = Idea("simple-returns", ("method", "data"), "is computed from simple returns", RETURNS, 0.5, True)
LOG_RETURNS = Idea("log-returns", ("method", "data"), "is computed from log returns", RETURNS, 0.5, True)
LEVELS = Idea(
    "levels-for-changes",
    ("data", "method"),
    "is computed from the levels, and not from their changes",
    "Turn prices into returns first.",
    0,
)
REGRESSION_REVERSED = Idea(
    "regression-reversed",
    ("method", "data"),
    "regresses x on y, and not y on x",
    "statsmodels takes y first. SciPy's `linregress` and NumPy's `polyfit` take x first.",
)
OTHER_TAIL = Idea("other-tail", "sign", "comes from the wrong tail", "Losses are the lowest returns.")
OTHER_KURTOSIS = Idea(
    "other-kurtosis",
    "method",
    "is the kurtosis with 3 added or taken away",
    "Excess kurtosis is 0 for the normal, and plain kurtosis is 3. pandas and SciPy give the excess by default.",
    0.5,
    True,
)
SMALL_SAMPLE = Idea(
    "small-sample-correction",
    "method",
    "has the small-sample correction where it is not wanted, or lacks it",
    "pandas corrects skewness and kurtosis. SciPy does so only with `bias=False`.",
    0.75,
    True,
    r"(?i)bias|correct|default|pandas|scipy",
)
_VARIANCE = "A volatility is the square root of a variance."


def _swap(name: str, other: str, kinds: Any = "method", hint: str = READ_THE_DOCS) -> tuple[str, Idea]:
    return other, Idea("like-function", kinds, f"uses `{other}` where `{name}` is needed", hint)


LIKE_FUNCTIONS = {
    "std": [
        ("var", Idea("variance-for-volatility", "units", "uses a variance where a volatility is needed", _VARIANCE))
    ],
    "var": [
        ("std", Idea("volatility-for-variance", "units", "uses a volatility where a variance is needed", _VARIANCE))
    ],
    "tail": [("head", OTHER_END)],
    "head": [("tail", OTHER_END)],
    "nsmallest": [("nlargest", OTHER_TAIL)],
    "nlargest": [("nsmallest", OTHER_TAIL)],
    "ppf": [("isf", OTHER_TAIL), _swap("ppf", "cdf")],
    "isf": [("ppf", OTHER_TAIL)],
    "cdf": [_swap("cdf", "sf", ("method", "sign")), _swap("cdf", "pdf")],
    "sf": [_swap("sf", "cdf", ("method", "sign")), _swap("sf", "pdf")],
    "pdf": [_swap("pdf", "cdf")],
    "mean": [_swap("mean", "median"), _swap("mean", "sum")],
    "sum": [_swap("sum", "mean")],
    "min": [_swap("min", "max", ("sign", "method"))],
    "max": [_swap("max", "min", ("sign", "method"))],
    "idxmin": [_swap("idxmin", "idxmax", ("sign", "method"))],
    "idxmax": [_swap("idxmax", "idxmin", ("sign", "method"))],
    "cov": [_swap("cov", "corr"), _swap("cov", "corrcoef")],
    "corr": [_swap("corr", "cov")],
    "diff": [_swap("diff", "pct_change")],
    "pct_change": [_swap("pct_change", "diff")],
    "cumprod": [_swap("cumprod", "cumsum")],
    "cummax": [_swap("cummax", "max")],
    "last": [_swap("last", "first", ("data", "method"))],
    "first": [_swap("first", "last", ("data", "method"))],
    "median": [_swap("median", "mean")],
    "maximum": [_swap("maximum", "minimum")],
    "minimum": [_swap("minimum", "maximum")],
    "prod": [_swap("prod", "sum")],
    "log": [_swap("log", "log10")],
    "ceil": [_swap("ceil", "floor"), _swap("ceil", "round")],
    "floor": [_swap("floor", "ceil"), _swap("floor", "round")],
}
OTHER_OPTIONS = {
    "dist": ("normal", "t"),
    "mean": ("Zero", "Constant"),
    "vol": ("GARCH", "ARCH"),
    "o": (0, 1),
    "df": (1, 2),
}
