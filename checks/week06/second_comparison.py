"""6.ex1: both models for a second security."""

from collections.abc import Iterator
from dataclasses import replace

from riskgrader.checks.week06.own_fits import second
from riskgrader.checks.week06.preference import preference
from riskgrader.checks.week06.t_fit import COMPARISON, comparison
from riskgrader.marking.context import Context
from riskgrader.marking.fields import plain_label
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Check, Given
from riskgrader.marking.recipes import Known


def understand(words: str, context: Context) -> str | None:
    word = plain_label(words).replace("garch", "").replace("model", "")
    return {"normal": "normal", "gaussian": "normal", "t": "t", "studentt": "t", "studentst": "t"}.get(word)


def also_as_in(row: Matches, earlier: Matches) -> Matches:
    """The row also follows through from the student's first table, rerun on this security."""

    def follows(context: Context) -> Iterator[Given]:
        yield from row.follows(context)
        if own := context.own_with_swapped(earlier, context.settings.security, context.settings.second_security):
            yield Given(own, Known(own.values))

    return replace(row, follows=follows)


ROWS = {
    dist: also_as_in(row, COMPARISON[dist])
    for dist, row in comparison("aapl_comparison", second, "{second_security}").items()
}
CHECK = Check(
    "6.ex1",
    [*ROWS.values(), preference("aapl_preferred", ROWS, understand)],
    signs=lambda s: f"[\"'.]{s.second_security}\\b",
)
