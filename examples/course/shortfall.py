"""Expected Shortfall by historical simulation, added to week 10."""

import numpy as np

from riskgrader.authoring import Exercise, Mistake, SeriesAnswer, Written, random_returns


def shortfall(returns, p, window, lag=1, sign=-1, statistic=np.mean):
    """Minus the mean of the worst `p` of the `window` returns before each day."""
    count = round(window * p)
    tails = np.partition(np.lib.stride_tricks.sliding_window_view(returns, window), count - 1)[:, :count]
    losses = returns * np.nan
    losses.iloc[window - 1 :] = sign * statistic(tails, axis=1)
    return losses.shift(lag)


MISTAKES = [
    Mistake("var-for-es", "method", "is VaR", "ES averages the whole tail.", [{"statistic": np.max}]),
    Mistake(
        "es-includes-today",
        "look-ahead",
        "uses a window that includes the day being forecast",
        "The window for day t must stop at day t - 1.",
        [{"lag": 0}],
        excused_by="window-includes-today",
    ),
    Mistake("negative-es", "sign", "is negative", "ES is a positive loss.", [{"sign": 1}], 0.5, "negative-var"),
]
ES = SeriesAnswer(
    "es",
    shortfall,
    uses={"returns": "y"},
    inputs=lambda data, settings: {"p": settings.p, "window": settings.estimation_days},
    mistakes=MISTAKES,
    is_forecast=True,
    function="hs_es",
    trials=[
        {"returns": random_returns(400, seed=1), "p": 0.05, "window": 100},
        {"returns": random_returns(600, seed=2), "p": 0.025, "window": 200},
    ],
)
EXERCISES = [
    Exercise(
        "10.es",
        "Expected Shortfall",
        points=8,
        prompt="Forecast each day's Expected Shortfall at p = {p}, as a positive loss: the mean of the worst p of the "
        "{estimation_days} returns before it. Keep the series as `es`, or write `hs_es(returns, p, window)`.",
        answers=[ES],
        written=Written(
            2,
            "What does Expected Shortfall tell you that VaR does not?",
            rubric="Half for the size of losses beyond VaR. Half for reading their own two series.",
            model_answer="VaR is where the tail starts. ES is the average loss within it, so it is always larger.",
        ),
    )
]
