"""Reads answers out of the forms and words that students give them in."""

import re

import numpy as np

from riskgrader.authoring.extending import Column, Context, Plain, Value, number, only_cell, plain_label, series

_NEGATION = r"\b(no|not|non|cannot|never|unable|insufficient|without|little|weak)\b|n.t\b|fail\w* to|lack"


def first_lags(found: Plain) -> Value | None:
    """Lag 0, and lags past the twentieth, are dropped."""
    if isinstance(found, dict) and all(isinstance(column, Column) for column in found.values()):
        found = only_cell(found, "acf")
    elif isinstance(found, dict):
        found = Column(np.array([value if isinstance(value, float) else np.nan for value in found.values()]))
    if not isinstance(column := series(found), Column) or not len(column):
        return None
    has_lag_zero = abs(column.values[0] - 1) < 1e-9
    return Column(column.values[1:21] if has_lag_zero else column.values[:20])


def decision(found: Plain) -> Value | None:
    """1 for a rejection and 0 for none. Words that say neither are not judged."""
    words = found.lower().replace("_", " ") if isinstance(found, str) else ""
    if "reject" in words:
        return float(not re.search(_NEGATION, words.partition("reject")[0]))
    return 0.0 if re.search(r"accept|retain|keep", words) else None


def rate(found: Plain) -> Value | None:
    return number(only_cell(found, "Rate", "Violation rate"))


def distribution_meant(words: str, context: Context) -> str | None:
    word = plain_label(words).replace("garch", "").replace("model", "")
    return {"normal": "normal", "gaussian": "normal", "t": "t", "studentt": "t", "studentst": "t"}.get(word)


def ticker_meant(words: str, context: Context) -> str | None:
    return next((ticker for ticker in context.market.tickers if plain_label(ticker) == plain_label(words)), None)


def model_meant(words: str, context: Context) -> str | None:
    word = plain_label(words)
    return None if ("aparch" in word) == ("garch" in word) else "APARCH-t" if "aparch" in word else "GARCH"


def risk_meant(words: str, context: Context) -> str | None:
    found = set(re.findall(r"too[\W_]*(much|little)", words.lower()))
    return f"too {found.pop()}" if len(found) == 1 else None
