"""Slips in numbers, names and arithmetic."""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.model.results import Kind
from riskgrader.runner.watching import called
from riskgrader.worked.editing import Idea
from riskgrader.worked.site import Site, Slips, code_of, described, number_in
from riskgrader.worked.slips_of_indexes import CHECK_THE_ROWS

Kinds = Kind | tuple[Kind, ...]

_DAYS_IN_A_YEAR = (250, 252, 365, 360)
_PERIODS_IN_A_YEAR = (12, 52, 252)
_PROBABILITIES = (0.01, 0.05, 0.025, 0.1, 0.001)
_NOT_SETTINGS = re.compile(r"seed|default_rng|RandomState|round|figure|subplots|read_csv")
_UNITS_IN_NAMES = re.compile(r"(?i)daily|annual|year|month|var(?!_)|vol|pct|percent|sigma")
_CHECK_THE_FORMULA = "Write the formula on paper, and compare it with your code term by term."
_MOST_LIKE_NAMES = 6
_MOST_OTHER_COLUMNS = 8
_SHORTEST_WINDOW = 50


def is_a_setting(site: Site) -> bool:
    calls = (node for node in site.statement.around(site.node) if isinstance(node, ast.Call))
    is_a_seed = isinstance(site.parent, ast.keyword) and site.parent.arg in ("random_state", "seed", "axis", "ddof")
    nearest = next(calls, None)
    return number_in(site.node) is not None and not (
        is_a_seed or (nearest and _NOT_SETTINGS.fullmatch(called(nearest)))
    )


def other_number(site: Site, used: str) -> Idea:
    """`used` is the wrong number, as text."""
    value = site.node.value
    names = " ".join(each.id for each in site.statement.nodes if isinstance(each, ast.Name))
    kinds: Kinds = "method"
    if site.is_in_a_window or (value >= 20 and re.search(r"(?i)window|\bwe?\b|lookback", names)):
        kinds = "window"
    elif value in (*_DAYS_IN_A_YEAR, 100):
        kinds = ("units", "method")
    hint = "Check each number against the task, and that no variable still holds an earlier value."
    return Idea("other-number", kinds, f"uses {used} where {value:,g} is needed", hint)


def of_numbers(site: Site) -> Slips:
    if not (isinstance(site.node, ast.Constant) and is_a_setting(site)):
        return
    value = site.node.value
    if value in _DAYS_IN_A_YEAR and not site.is_in_a_window:
        for days in (days for days in _DAYS_IN_A_YEAR[:3] if days != value):
            idea = other_number(site, str(days))
            is_usual = {value, days} == {250, 252}
            yield str(days), replace(idea, ruled_out_by=rf"\b{value}\b" if is_usual else "")
    if value in _PERIODS_IN_A_YEAR and not site.is_in_a_window:
        for periods in (periods for periods in _PERIODS_IN_A_YEAR if periods != value):
            yield str(periods), replace(other_number(site, str(periods)), kinds=("units", "method"))
    for others in (_PROBABILITIES, tuple(round(1 - p, 3) for p in _PROBABILITIES)):
        if value in others:
            yield from ((repr(other), other_number(site, f"{other:g}")) for other in others if other != value)
    if isinstance(value, float) and 0 < value < 1:
        yield (
            repr(100 * value),
            Idea("percent-for-decimal", "units", f"uses {value:g} as a percentage", "1% is 0.01.", 0.5),
        )


def of_arithmetic(site: Site) -> Slips:
    match site.node:
        case ast.UnaryOp(op=ast.USub(), operand=operand) if not site.is_in_a_window and number_in(operand) is None:
            hint = "Look for a missing or an extra minus. A loss is minus a return."
            yield code_of(operand), Idea("sign-dropped", "sign", f"has the wrong sign{site.step}", hint, 0.5)
            yield (
                f"abs({code_of(operand)})",
                Idea("sizes-for-losses", ("sign", "method"), "uses sizes, and not losses", hint),
            )
        case ast.BinOp(op=ast.Mult() | ast.Div()):
            yield from _of_products(site)
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            yield from _of_sums(site)
        case ast.BinOp(op=ast.Pow(), left=base, right=power):
            what = "square root" if number_in(power) == 0.5 else "square" if number_in(power) == 2 else "power"
            yield code_of(base), power_dropped(what, site)
        case ast.BinOp(op=ast.MatMult(), left=ast.BinOp(op=ast.MatMult(), left=weights, right=matrix)):
            yield from without_correlations(weights, matrix)
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as operator]):
            flipped = ast.Gt() if isinstance(operator, ast.Lt | ast.LtE) else ast.Lt()
            hint = "Check which side of the threshold a loss is on."
            yield (
                site.but(ops=[flipped]),
                Idea("comparison-flipped", "sign", f"compares the wrong way{site.step}", hint, 0),
            )
            other = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}[type(operator)]()
            ties = ("treats a value that equals the threshold the other way", "Check whether the inequality is strict.")
            told = (
                r"(?i)strict|or equal|at or|or (above|below|more|less|worse)|at least|[<>\u2264\u2265]|smallest|largest"
            )
            yield site.but(ops=[other]), Idea("ties", "method", *ties, 0.75, is_an_attempt=True, ruled_out_by=told)


def power_dropped(what: str, site: Site) -> Idea:
    hint = "A variance is the square of a volatility, and volatility grows with the square root of time."
    return Idea("power-dropped", ("units", "method"), f"lacks a {what}{site.step}", hint)


def without_correlations(weights: ast.expr, matrix: ast.expr) -> Slips:
    w, diagonal = f"__np__.asarray({code_of(weights)})", f"__np__.diag({code_of(matrix)})"
    hint = "A portfolio's variance needs the whole covariance matrix."
    yield (
        f"({w} @ {diagonal} ** 0.5) ** 2",
        Idea("volatilities-added", "method", "adds up the separate volatilities", hint),
    )
    yield f"{w} ** 2 @ {diagonal}", Idea("covariances-ignored", "method", "leaves out the covariances", hint)


def _of_products(site: Site) -> Slips:
    node = site.node
    is_a_product = isinstance(node.op, ast.Mult)
    for kept, dropped in [(node.left, node.right), *([(node.right, node.left)] if is_a_product else [])]:
        value = number_in(dropped)
        is_a_unit = value is None or value >= 100 or value <= 0.01
        how = "multiplied" if is_a_product else "divided"
        what = described(dropped).replace("a term", "one of its factors")
        diagnosis = f"is not {how} by {what}" + ("" if isinstance(dropped, ast.Name) else site.step)
        yield (
            code_of(kept),
            Idea("factor-dropped", ("units", "method") if is_a_unit else "method", diagnosis, _CHECK_THE_FORMULA),
        )
    swapped = "divides where it should multiply" if is_a_product else "multiplies where it should divide"
    idea = Idea("operation-swapped", ("method", "units"), swapped + site.step, _CHECK_THE_FORMULA, is_rare=True)
    yield site.but(op=ast.Div() if is_a_product else ast.Mult()), idea
    match node:
        case ast.BinOp(op=ast.Div(), right=ast.BinOp(op=ast.Add(), left=one, right=rate)) if number_in(one) == 1:
            diagnosis = f"multiplies by 1 - x where it should divide by 1 + x{site.step}"
            idea = Idea("linear-approximation", "method", diagnosis, "The two agree only while x is tiny.", 0.5)
            yield f"{code_of(node.left)} * (1 - {code_of(rate)})", idea
    if not is_a_product:
        yield (
            site.but(left=node.right, right=node.left),
            Idea("ratio-inverted", "method", f"has a ratio upside down{site.step}", _CHECK_THE_FORMULA),
        )


def _of_sums(site: Site) -> Slips:
    node = site.node
    if site.is_in_a_window:
        return
    if number_in(node.left) == 1 and isinstance(node.op, ast.Sub):
        diagnosis = f"has {described(node.right)} where one minus it is needed"
        yield code_of(node.right), Idea("complement-dropped", ("method", "sign"), diagnosis, _CHECK_THE_FORMULA)
    else:
        yield (
            code_of(node.right),
            Idea("term-dropped", "method", f"leaves out {described(node.left)}{site.step}", _CHECK_THE_FORMULA),
        )
    yield (
        code_of(node.left),
        Idea("term-dropped", "method", f"leaves out {described(node.right)}{site.step}", _CHECK_THE_FORMULA),
    )
    is_a_sum = isinstance(node.op, ast.Add)
    swapped = "subtracts where it should add" if is_a_sum else "adds where it should subtract"
    idea = Idea("operation-swapped", ("sign", "method"), swapped + site.step, _CHECK_THE_FORMULA)
    yield site.but(op=ast.Sub() if is_a_sum else ast.Add()), idea
    if not is_a_sum:
        idea = Idea(
            "subtraction-reversed", "sign", f"subtracts the wrong way round{site.step}", _CHECK_THE_FORMULA, 0.5
        )
        yield site.but(left=node.right, right=node.left), idea


def of_names(site: Site) -> Slips:
    match site.node:
        case ast.Constant(value=str(column)):
            yield from _other_columns(site, column)
        case ast.Name(id=name, ctx=ast.Load()) if not site.statement.is_a_definition:
            values = site.values()
            if values.get(name) is not None:
                yield from _other_variables(site, name, values)
                yield from _stale_windows(name, values)
                yield from _equal_weights(name, values[name])


def _other_columns(site: Site, column: str) -> Slips:
    hint = "Check which column you selected."
    constants = [each.value for each in site.statement.nodes if isinstance(each, ast.Constant)]
    others = [other for names in site.columns if column in names for other in names if other != column]
    for other in others[:_MOST_OTHER_COLUMNS]:
        # If the step names columns more than once, it may be the formula that is wrong.
        is_in_the_step = sum(constant in (other, column) for constant in constants) > 1
        kinds: Kinds = ("method", "data") if is_in_the_step else "data"
        yield repr(other), Idea("other-column", kinds, f"is computed from {other}, and not {column}", hint, 0)


def _other_variables(site: Site, name: str, values: Mapping[str, Any]) -> Slips:
    """Variables with a like value. Those with a like name come first, then those in this step, then the latest."""
    hint = "Check that each variable is the one that the formula asks for."
    in_the_step = {each.id for each in site.statement.nodes if isinstance(each, ast.Name)}
    others = [other for other in reversed(list(values)) if other != name and _is_like(values[name], values[other])]
    others.sort(key=lambda other: (not _share_a_word(name, other), other not in in_the_step))
    for other in others[:_MOST_LIKE_NAMES]:
        kinds = _kinds_of_mix_up(name, other, values[name])
        is_likely = _share_a_word(name, other) or other in in_the_step
        diagnosis = f"uses `{other}` where `{name}` is needed"
        yield other, Idea("other-variable", kinds, diagnosis, hint, is_rare=not is_likely)


def _kinds_of_mix_up(name: str, other: str, value: Any) -> Kinds:
    is_in_other_units = _share_a_word(name, other) and _UNITS_IN_NAMES.search(other)
    if is_in_other_units:
        return ("units", "method")
    if np.ndim(value) == 0:
        return "method"
    return ("data", "method")


def _stale_windows(name: str, values: Mapping[str, Any]) -> Slips:
    """The student goes on using an earlier step's window, where all the rows are needed."""
    if not isinstance(values[name], pd.Series | pd.DataFrame):
        return
    for rows in _windows_among(values, len(values[name])):
        diagnosis = f"uses only the last {rows:,} rows"
        yield f"{name}.tail({rows})", Idea("stale-window", ("window", "data"), diagnosis, CHECK_THE_ROWS)


def _equal_weights(name: str, value: Any) -> Slips:
    is_a_vector_of_floats = np.ndim(value) == 1 and np.asarray(value).dtype.kind == "f"
    if is_a_vector_of_floats and np.isclose(np.sum(value), 1):
        idea = Idea("equal-weights", ("method", "data"), "uses equal weights", "Check the weights against the task.")
        yield f"({name} * 0 + 1 / len({name}))", idea


def _windows_among(values: Mapping[str, Any], rows: int) -> list[int]:
    """The lengths of the parts of the sample that earlier steps took."""
    lengths = (len(each) for each in values.values() if isinstance(each, pd.Series | pd.DataFrame))
    return sorted({length for length in lengths if _SHORTEST_WINDOW <= length < 0.9 * rows})[-2:]


def _share_a_word(name: str, other: str) -> bool:
    return bool(_words(name) & _words(other))


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", name.lower()))


def _is_like(value: Any, other: Any) -> bool:
    if isinstance(value, int | float | np.number):
        return (
            isinstance(other, int | float | np.number)
            and other != value
            and isinstance(other, int) == isinstance(value, int)
        )
    if not isinstance(value, np.ndarray | pd.Series | pd.DataFrame) or type(other) is not type(value):
        return False
    return bool(value.shape[1:] == other.shape[1:] and 0.1 < len(other) / max(len(value), 1) < 10)
