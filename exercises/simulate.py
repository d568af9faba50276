"""Simulated returns: a sample Returns.csv for trying the kit, and other data on which to replay a submission."""

import math

import numpy as np
import pandas as pd
from pandas.tseries import holiday

TICKERS = ("AAPL", "C", "GE", "INTC", "JPM", "MCD", "MSFT", "XOM")
SAMPLE_SEED = 2026
_FIRST_DAY, _LAST_DAY = "2000-01-03", "2025-09-23"
_SPECIAL_CLOSURES = (
    *("2001-09-11", "2001-09-12", "2001-09-13", "2001-09-14", "2004-06-11", "2007-01-02"),
    *("2012-10-29", "2012-10-30", "2018-12-05", "2025-01-09"),
)


def trading_days() -> pd.DatetimeIndex:
    """The days on which the New York Stock Exchange was open in the course's sample."""
    rules = [
        holiday.Holiday("New Year", month=1, day=1, observance=holiday.sunday_to_monday),
        holiday.USMartinLutherKingJr,
        holiday.USPresidentsDay,
        holiday.GoodFriday,
        holiday.USMemorialDay,
        holiday.Holiday("Juneteenth", month=6, day=19, start_date="2022-01-01", observance=holiday.nearest_workday),
        holiday.Holiday("Independence", month=7, day=4, observance=holiday.nearest_workday),
        holiday.USLaborDay,
        holiday.USThanksgivingDay,
        holiday.Holiday("Christmas", month=12, day=25, observance=holiday.nearest_workday),
    ]
    closed = holiday.AbstractHolidayCalendar("NYSE", rules).holidays(_FIRST_DAY, _LAST_DAY)
    weekdays = pd.bdate_range(_FIRST_DAY, _LAST_DAY)
    return weekdays.difference(closed).difference(pd.DatetimeIndex(_SPECIAL_CLOSURES)).rename("date")


def simulate_security(days: int, seed: int, position: int) -> list[float]:
    """Fat-tailed GARCH returns in which losses raise volatility more than gains. Fewer days give a prefix."""
    generator = np.random.default_rng([seed, position])
    persistence, reaction = generator.uniform(0.955, 0.98), generator.uniform(0.08, 0.12)
    nu, long_run = generator.uniform(5.5, 8), generator.uniform(0.011, 0.022) ** 2
    variance, returns = long_run, []
    for shock in (generator.standard_t(nu, days) * math.sqrt((nu - 2) / nu)).tolist():
        # Capped, so that no draw is mistaken for a price or a percentage.
        today = max(-0.3, min(0.3, shock * math.sqrt(variance)))
        returns.append(round(today, 8))
        alpha = reaction * (1.3 if today < 0 else 0.7)
        variance = (1 - persistence) * long_run + alpha * today**2 + (persistence - reaction) * variance
    return returns


def simulate_like(template: pd.DataFrame, seed: int) -> pd.DataFrame:
    """New returns with the template's dates, columns and gaps."""
    columns = {name: simulate_security(len(template), seed, at) for at, name in enumerate(template.columns)}
    return pd.DataFrame(columns, index=template.index).where(template.notna())


def sample_returns(seed: int = SAMPLE_SEED) -> pd.DataFrame:
    """A simulated stand-in for the course's Returns.csv."""
    return simulate_like(pd.DataFrame(0.0, index=trading_days(), columns=list(TICKERS)), seed)


def is_sample(returns: pd.DataFrame) -> bool:
    """Whether these are the sample's returns, so that every report can say that they are simulated."""
    opening = returns.iloc[:10, 0]
    return bool(np.allclose(opening, simulate_security(len(opening), SAMPLE_SEED, 0), atol=1e-6))


def shocked(returns: pd.DataFrame, day: np.datetime64, is_crash: bool) -> pd.DataFrame:
    """One extreme day, and then a wilder or a calmer market: still data on which fits converge."""
    frame, later, today = returns.copy(), returns.index >= day, returns.index == day
    changed = frame.loc[later] * 1.5 - 0.002 if is_crash else frame.loc[later] * 0.5 + 0.002
    frame.loc[later] = changed.round(10)  # Earlier days keep every digit, or every forecast would seem to move.
    frame.loc[today] = frame.loc[today] * 0 + (-0.25 if is_crash else 0.15)
    return frame
