"""Slips in calls of NumPy, pandas, SciPy and arch: a like function, a dropped step, and the libraries' usual traps."""

import ast
import re
from dataclasses import replace
from typing import Any

from riskgrader.runner.watching import called
from riskgrader.worked.editing import Idea
from riskgrader.worked.ideas_of_calls import (
    LEVELS,
    LIKE_FUNCTIONS,
    LOG_RETURNS,
    OTHER_DIVISOR,
    OTHER_KURTOSIS,
    OTHER_OPTIONS,
    OTHER_QUANTILE_RULE,
    READ_THE_DOCS,
    REGRESSION_REVERSED,
    RETURNS,
    SIMPLE_RETURNS,
    SMALL_SAMPLE,
)
from riskgrader.worked.site import Site, Slips, code_of, number_in, parsed
from riskgrader.worked.slips_of_arithmetic import power_dropped, without_correlations
from riskgrader.worked.slips_of_indexes import (
    A_DAY_EARLY,
    A_DAY_LATE,
    ALL_ROWS,
    END_LEFT_OUT,
    EXPANDING,
    ONE_ROW_OFF,
)

_LIBRARIES = {"np", "numpy", "math", "stats", "scipy", "statistics"}


def _subject(call: ast.Call) -> ast.expr | None:
    """What it works on: `x` in both `np.std(x)` and `x.std()`."""
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    if owner is None or (isinstance(owner, ast.Name) and owner.id in _LIBRARIES):
        return call.args[0] if call.args else None
    return owner


def _renamed(site: Site, name: str, **changes: Any) -> str:
    function = site.node.func
    other = ast.Attribute(function.value, name) if isinstance(function, ast.Attribute) else ast.Name(name)
    return site.but(func=other, **changes)


def _with(site: Site, option: str, value: object) -> str:
    others = [keyword for keyword in site.node.keywords if keyword.arg != option]
    return site.but(keywords=[*others, ast.keyword(option, parsed(repr(value)))])


def of_like_functions(site: Site) -> Slips:
    if isinstance(site.node, ast.Call):
        yield from ((_renamed(site, other), idea) for other, idea in LIKE_FUNCTIONS.get(called(site.node), ()))


def of_dropped_steps(site: Site) -> Slips:
    call = site.node
    if not (isinstance(call, ast.Call) and (subject := _subject(call))):
        return
    x = code_of(subject)
    linear = Idea(
        "linear-approximation", "method", "uses the return itself where its exponential is needed", RETURNS, 0.5
    )
    match called(call):
        case "sqrt":
            yield x, power_dropped("square root", site)
        case "exp":
            yield f"(1 + {x})", linear
        case "expm1":
            yield x, linear
        case "fillna" | "dropna" | "clip" | "drop_duplicates" as name:
            hint = "Look at the rows that are blank, repeated or out of range."
            yield x, Idea("step-dropped", ("data", "method"), f"leaves out `{name}`{site.step}", hint)
        case "maximum" | "minimum" as name if len(call.args) == 2:
            idea = Idea("limit-dropped", "method", f"leaves out the {name} of two values{site.step}", READ_THE_DOCS)
            yield from ((f"({site.code} * 0 + {code_of(kept)})", idea) for kept in call.args)
        case "abs" | "cumsum" | "sort_values" as name:
            yield x, Idea("step-dropped", "method", f"leaves out `{name}`{site.step}", READ_THE_DOCS)
        case "diff" | "pct_change":
            is_of_logs = isinstance(subject, ast.Call) and called(subject) == "log"
            levels = code_of(_subject(subject) or subject) if isinstance(subject, ast.Call) and is_of_logs else x
            yield f"({levels} + 0 * {site.code})", LEVELS
        case "dot" if isinstance(call.args[-1], ast.Call) and called(call.args[-1]) == "dot" and len(call.args) == 2:
            yield from without_correlations(call.args[0], call.args[-1].args[0])
        case _:
            yield from _of_chosen_days(site, call, x)


def _of_chosen_days(site: Site, call: ast.Call, x: str) -> Slips:
    """`x` is the code for the series that the days are taken from."""
    match called(call):
        case "shift" if not call.args or number_in(call.args[0]) == 1:
            yield from ((x, A_DAY_EARLY), (f"{x}.shift(2)", A_DAY_LATE))
            yield (
                f"{x}.shift(-1)",
                replace(A_DAY_EARLY, name="shifted-forwards", diagnosis="is shifted the wrong way"),
            )
        case "tail" | "head" if call.args:
            yield x, ALL_ROWS
            yield from ((site.but(args=[parsed(f"{code_of(call.args[0])} + {by}")]), ONE_ROW_OFF) for by in (1, -1))
        case "rolling":
            for by in (1, -1) if call.args else ():
                yield site.but(args=[parsed(f"{code_of(call.args[0])} + {by}"), *call.args[1:]]), ONE_ROW_OFF
            yield _renamed(site, "expanding"), EXPANDING
            yield (
                _with(site, "center", True),
                replace(A_DAY_EARLY, name="centred-window", diagnosis="uses a centred window"),
            )


def of_windows(site: Site) -> Slips:
    """A moving window that stops the day before, as a loop over `x[t - n : t]` does."""
    match site.node:
        case ast.Call(func=ast.Attribute(value=ast.Call(args=[length, *_]) as window)) if called(window) == "rolling":
            yield f"{site.code}.shift(1)", A_DAY_LATE
            shorter = ast.Call(window.func, [parsed(f"{code_of(length)} - 1")], window.keywords)
            yield f"{site.but(func=ast.Attribute(shorter, called(site.node)))}.shift(1)", END_LEFT_OUT


def of_regressions(site: Site) -> Slips:
    match site.node:
        case ast.Call(args=[x, y, *rest]) as call if called(call) in ("linregress", "polyfit"):
            yield site.but(args=[y, x, *rest]), REGRESSION_REVERSED
        case ast.Constant(value=str(formula)) if sides := re.fullmatch(r" *(\w+) *~ *(\w+) *", formula):
            yield repr(f"{sides[2]} ~ {sides[1]}"), REGRESSION_REVERSED
        case ast.Call() as call if called(call) == "add_constant":
            idea = Idea("no-constant", "method", "comes from a regression with no constant", "statsmodels adds none.")
            yield f"{site.code}.assign(const=0.0)", idea  # A column of zeros keeps the parameters in their places.
        case ast.Call(args=[y, x, *rest]) as call if called(call) in ("OLS", "QuantReg"):
            mine, theirs = code_of(y), code_of(x)
            # Swap y with the last column. That column keeps its name, so later code still finds its parameter.
            regressor = parsed(f"{theirs}.iloc[:, -1]")
            swapped = parsed(f"{theirs}.assign(**{{{theirs}.columns[-1]: {mine}}})")
            yield site.but(args=[regressor, swapped, *rest]), REGRESSION_REVERSED


def of_returns(site: Site) -> Slips:
    match site.node:
        case ast.Call() as call if called(call) == "diff" and isinstance(logs := _subject(call), ast.Call):
            if called(logs) == "log":
                yield f"__np__.expm1({site.code})", SIMPLE_RETURNS
        case ast.Call(args=[ast.BinOp(op=ast.Div())]) as call if called(call) == "log":
            if "shift" in site.code or ":" in site.code:
                yield f"__np__.expm1({site.code})", SIMPLE_RETURNS
        case ast.BinOp(op=ast.Sub(), left=ast.Call() as left, right=ast.Call()) if called(left) == "log":
            if "shift" in site.code or ":" in site.code:
                yield f"__np__.expm1({site.code})", SIMPLE_RETURNS
        case ast.Call() as call if called(call) == "pct_change":
            yield f"__np__.log1p({site.code})", LOG_RETURNS


def of_defaults(site: Site) -> Slips:
    """A library's default or convention that is not the task's."""
    call = site.node
    if not isinstance(call, ast.Call):
        return
    name, subject = called(call), _subject(call)
    match name:
        case "std" | "var" | "cov" | "nanstd":
            yield from ((_with(site, "ddof", ddof), OTHER_DIVISOR) for ddof in (0, 1))
        case "quantile" | "percentile" | "nanquantile" | "nanpercentile":
            yield from _of_quantiles(site, name, subject)
        case "sort" | "sorted" | "sort_values" | "nsmallest" | "partition" if subject:
            yield from _of_sorting(site, name, subject)
        case "kurt" | "kurtosis" | "skew" if subject:
            yield from _of_moments(site, name, subject)
        case "ppf" | "isf" if _is_standard_normal(site):
            yield from _of_normal_quantiles(site)
        case "ppf" | "isf" | "rvs" if _is_student_t(site):
            yield from _of_student_t(site)
        case "mean" if subject:
            yield from _of_mean_squares(site, subject)
        case "ewm":
            yield from _of_weights(site)


def _of_quantiles(site: Site, name: str, subject: ast.expr | None) -> Slips:
    arguments = site.node.args
    is_numpys = bool(arguments) and subject is arguments[0]
    option = "method" if is_numpys else "interpolation"
    for rule in ("linear", "lower", "higher"):
        yield _with(site, option, rule), OTHER_QUANTILE_RULE
    if len(arguments) == 2 and name.endswith("percentile"):
        values, percent = arguments
        idea = Idea("percentile-as-share", ("units", "method"), "gives `percentile` a share", "It takes 1 for 1%.")
        yield _renamed(site, name, args=[values, parsed(f"{code_of(percent)} / 100")]), idea


def _of_sorting(site: Site, name: str, subject: ast.expr) -> Slips:
    """The solution takes a quantile by sorting, and the student's library interpolates instead."""
    call = site.node
    interpolated = parsed(f"__interpolated__({ast.unparse(subject)})")
    is_a_method = isinstance(call.func, ast.Attribute) and subject is call.func.value
    if is_a_method:
        yield site.but(func=ast.Attribute(interpolated, name)), OTHER_QUANTILE_RULE
    else:
        yield site.but(args=[interpolated, *call.args[1:]]), OTHER_QUANTILE_RULE


def _is_standard_normal(site: Site) -> bool:
    return "norm" in site.code and len(site.node.args) == 1 and not site.node.keywords


def _of_normal_quantiles(site: Site) -> Slips:
    idea = Idea("rounded-quantile", "method", "has a quantile from a table", "", is_always_accepted=True)
    for places in (2, 3):
        yield f"__np__.round({site.code}, {places})", idea


def _is_student_t(site: Site) -> bool:
    return bool(re.search(r"\bt\.", site.code)) and len(site.node.args) >= 2


def _of_student_t(site: Site) -> Slips:
    hint = "A Student-t with scale 1 has the variance nu / (nu - 2)."
    idea = Idea("t-rescaled", ("method", "units"), "mixes up the t's scale and its standard deviation", hint, 0.5)
    call, nu = site.node, code_of(site.node.args[1])
    given = [*call.args[2:3], *(keyword.value for keyword in call.keywords if keyword.arg == "loc")]
    centre = code_of(given[0]) if given else "0"
    for power in (0.5, -0.5):
        yield f"({centre} + ({site.code} - {centre}) * (({nu} - 2) / {nu}) ** {power})", idea


def _of_mean_squares(site: Site, subject: ast.expr) -> Slips:
    hint = "The task takes the mean to be zero, so average the squared returns as they are."
    idea = Idea("mean-subtracted", "method", "is a sample variance, which subtracts the mean", hint, 0.5, True)
    is_windowed = isinstance(subject, ast.Call) and called(subject) in ("rolling", "ewm", "expanding")
    squares = _subject(subject) if isinstance(subject, ast.Call) and is_windowed else subject
    if isinstance(squares, ast.BinOp) and isinstance(squares.op, ast.Pow) and number_in(squares.right) == 2:
        returns = ast.unparse(subject).replace(ast.unparse(squares), code_of(squares.left), 1)
        yield from ((f"({returns}).var({option})", idea) for option in ("", "ddof=0", "ddof=1"))


def _of_moments(site: Site, name: str, subject: ast.expr) -> Slips:
    if name != "skew":
        yield from ((f"({site.code} + {by})", OTHER_KURTOSIS) for by in (3, -3))
    if subject not in site.node.args:
        function = f"__import__('scipy.stats').stats.{'skew' if name == 'skew' else 'kurtosis'}"
        yield f"({site.code} * 0 + {function}({ast.unparse(subject)}, nan_policy='omit'))", SMALL_SAMPLE
    else:
        yield from ((_with(site, "bias", bias), SMALL_SAMPLE) for bias in (True, False))


def _of_weights(site: Site) -> Slips:
    hint = "pandas' `ewm` takes `alpha`, which is one minus lambda. With `adjust=False` it is the plain recursion."
    adjusted = Idea("ewm-adjusted", "method", "weights the first days otherwise", hint, 0.75, True, r"(?i)adjust|start")
    yield from ((_with(site, "adjust", adjust), adjusted) for adjust in (True, False))
    for keyword in (keyword for keyword in site.node.keywords if keyword.arg == "alpha"):
        others = [each for each in site.node.keywords if each is not keyword]
        for option in ("alpha", "com"):
            given = ast.keyword(option, parsed(f"1 - {code_of(keyword.value)}"))
            yield (
                site.but(keywords=[*others, given]),
                Idea("ewm-weight", "method", f"gives lambda to `ewm` as `{option}`", hint),
            )


def of_options(site: Site) -> Slips:
    call = site.node
    for keyword in call.keywords if isinstance(call, ast.Call) else ():
        option = keyword.arg
        if option in (None, "ddof", "method", "interpolation", "adjust", "bias", "disp", "index_col", "parse_dates"):
            continue
        hint = "Check the options that you give the library against the task."
        without = [each for each in call.keywords if each is not keyword]
        yield (
            site.but(keywords=without),
            Idea("option-dropped", "method", f"leaves `{option}` at the library's default", hint, 0.5),
        )
        given = keyword.value.value if isinstance(keyword.value, ast.Constant) else None
        for other in (not given,) if isinstance(given, bool) else OTHER_OPTIONS.get(option or "", ()):
            if str(other).lower() != str(given).lower():
                yield (
                    _with(site, str(option), other),
                    Idea("other-option", "method", f"uses `{option}={other!r}`", hint),
                )
