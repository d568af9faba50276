"""Makes a function's trials from the calls that a worked solution makes of it, by varying each argument."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.authoring.computing import held
from riskgrader.marking.cases import Case, Held, is_binary
from riskgrader.marking.counterexamples import Drawn
from riskgrader.runner.plain import Column


def varied(calls: Sequence[Case], is_computable: Callable[[Case], bool]) -> tuple[list[Case], Drawn]:
    """Examples, of which the first two differ in all that can be varied, and every mix of their arguments."""
    first = calls[0]
    has_series = any(isinstance(argument, Column | Held) for argument in first.values())
    examples = []
    for turn in (0, 1):
        case = first
        for name, argument in first.items():
            changed = case.but(**{name: _variations(argument, has_series)[turn]})
            case = changed if is_computable(changed) else case
        examples.append(case)
    examples = [*examples, *calls]

    def mixed(*arguments: Hashable) -> Case:
        case = Case(zip(first, arguments, strict=True))
        return case if is_computable(case) else first

    options = (list(dict.fromkeys(case[name] for case in (first, *examples[:2]))) for name in first)
    return examples, Drawn(mixed, *options)


def _variations(argument: Any, has_series: bool) -> tuple[Any, Any]:
    if isinstance(argument, Column):
        values = argument.values
        if is_binary(argument):
            return argument.holding(np.maximum(values, np.roll(values, 1))), argument.holding(values[::-1].copy())
        return argument.holding(1.3 * values), argument.holding(
            0.8 * np.where(np.isfinite(values[::-1] + values), values[::-1], values)
        )
    if isinstance(argument, Held):
        return _scaled(argument, 1.21), _scaled(argument, 0.64)
    if isinstance(argument, bool) or not isinstance(argument, int | float):
        return argument, argument
    if isinstance(argument, int):
        return _whole_numbers(argument, has_series)
    return _decimals(argument, has_series)


def _whole_numbers(number: int, has_series: bool) -> tuple[int, int]:
    if abs(number) < 20:
        return number + 1, number + 2
    # Beside a series it is a window. Window times p must stay whole, or right quantile rules would disagree.
    return (2 * number, number) if has_series else (round(1.1 * number), round(0.9 * number))


def _decimals(number: float, has_series: bool) -> tuple[float, float]:
    factors = (2, 3 if has_series else 1.5)
    if not number:
        return 0.00213, 0.00537
    if 0 < number <= 0.1:
        first, second = (number * factor for factor in factors)
    elif 0.9 <= number < 1:
        first, second = (1 - (1 - number) * factor for factor in factors)
    else:
        first, second = 0.9137 * number, 1.0823 * number  # A round result could pass for another one, rounded.
    return float(f"{first:.6g}"), float(f"{second:.6g}")


def _scaled(argument: Held, factor: float) -> Held:
    """Weights, probabilities and correlations are left as they are."""
    value = argument.value
    if not isinstance(value, np.ndarray | pd.Series | pd.DataFrame) or np.asarray(value).dtype.kind != "f":
        return argument
    numbers = np.asarray(value)
    is_shares = np.allclose(numbers.sum(axis=-1), 1) or bool((numbers == 1).any())
    return argument if is_shares else held(factor * value)
