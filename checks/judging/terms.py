"""How students' labels name the securities, models and settings of this course."""

import re
from typing import Any

from riskgrader.authoring.extending import Market, Term

_COMPANIES = {
    "AAPL": "apple",
    "C": "citi",
    "GE": "general electric",
    "INTC": "intel",
    "JPM": "morgan",
    "MCD": "mcdonald",
    "MSFT": "microsoft",
    "XOM": "exxon",
}
_USUAL_WINDOWS = (100, 250, 252, 500, 750, 1000, 1500, 2000)
_USUAL_LAMBDAS = (0.8, 0.85, 0.9, 0.92, 0.94, 0.96, 0.97, 0.98)  # 0.95 and 0.99 are more often confidence levels.


def _word(pattern: str) -> str:
    return rf"(?<![a-z])(?<![a-z]')(?:{pattern})(?![a-z])"


def _securities(market: Market) -> list[Term]:
    terms = []
    for ticker in market.tickers:
        spelled = re.escape(ticker) if len(ticker) > 2 else f"(?-i:{re.escape(ticker)})"
        terms.append(Term("ticker", ticker, "|".join(filter(None, [_word(spelled), _COMPANIES.get(ticker)]))))
    return terms


_NOT_A_SUBSCRIPT = r"(?<!sigma.)(?<!\u03c3.)(?<!\b[a-z].)(?<!time.)(?<!\{)"  # As the t in sigma_t is.
_DISTRIBUTIONS = (
    Term("dist", "normal", r"normal(?!i[sz])|gauss"),
    Term("dist", "t", rf"student|{_NOT_A_SUBSCRIPT}{_word('t')}"),
    Term("dist", "skewt", r"skew(?!ness)"),
)


def week06(market: Market, settings: Any) -> list[Term]:
    return [
        *_securities(market),
        *_DISTRIBUTIONS,
        Term("model", "ARCH", rf"{_word('(?-i:ARCH)')}|(?<![a-z])arch\W?1"),
        Term("model", "GARCH", r"(?<![a-z])(?<!gjr.)garch"),
        Term("model", "APARCH", "aparch"),
        Term("model", "another", "gjr|egarch|figarch|tarch"),
    ]


def week10(market: Market, settings: Any) -> list[Term]:
    windows = {*_USUAL_WINDOWS, settings.short_window, settings.estimation_days}
    lambdas = {*_USUAL_LAMBDAS, settings.lambda_, *settings.other_lambdas}
    return [
        *_securities(market),
        *_DISTRIBUTIONS,
        Term("method", "HS", rf"{_word('hs')}|hist"),
        Term("method", "EWMA", "ewma|riskmetrics"),
        Term("method", "GARCH", "garch|fixed"),
        Term("method", "rolling GARCH", "garch"),
        Term("refits", "rolling", r"garch.*roll|roll.*garch|re-?fit|re-?estim"),
        Term("refits", "fixed", "fixed"),
        *(Term("window", days, rf"(?<![\d.,]){days}(?![\d.])") for days in sorted(windows)),
        *(Term("lambda_", each, rf"(?<![\d.])0?{re.escape(f'{each:g}'[1:])}0?(?![\d%])") for each in sorted(lambdas)),
    ]
