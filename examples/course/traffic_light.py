"""The Basel traffic light, added to week 10. Its zones are for 250 days of 1% VaR."""

from riskgrader.authoring import Exercise, Mistake, NumberAnswer, Tolerance, WordAnswer

METHODS = ("HS", "EWMA", "GARCH")


def recent_violations(returns, var, days=250):
    return (returns.reindex(var.index) < -var).tail(days).sum()


def zone(count):
    return "green" if count <= 4 else "yellow" if count <= 9 else "red"


EVERY_DAY = Mistake(
    "zone-on-all-days",
    "window",
    "counts every evaluated day",
    "The traffic light looks at the last 250 days alone.",
    [{"days": 1_000_000}],
    credit=0.25,
)
COUNTS = [
    NumberAnswer(
        "basel_counts",
        recent_violations,
        row=method,
        uses={"returns": "y", "var": f'VaR["{method}"]'},
        tolerance=Tolerance(),  # Exact, given the student's own VaR.
        mistakes=[EVERY_DAY],
    )
    for method in METHODS
]
ZONES = [
    WordAnswer(
        "basel_zones",
        zone,
        row=method,
        uses={"count": f'basel_counts["{method}"]'},
        options=["green", "yellow", "red"],
        hint="Up to 4 violations is green, and 10 or more is red.",
    )
    for method in METHODS
]
EXERCISES = [
    Exercise(
        "10.basel",
        "The Basel traffic light",
        points=6,
        prompt="Count each method's violations in the last 250 days, as the dict `basel_counts`. "
        'Build `basel_zones`, a dict from each method to `"green"`, `"yellow"` or `"red"`.',
        answers=[*COUNTS, *ZONES],
    )
]
