"""Choosing between models by AIC or BIC."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product

from riskgrader.marking.choices import Choice, wrong_choice
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Values
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Own

HIGHER_PREFERRED = wrong_choice(
    "higher-criterion-preferred",
    "is not the model that AIC or BIC favours",
    "Both criteria are a penalty minus twice the log-likelihood. Is a large or a small one better?",
)


def _best(rows: Mapping[str, Values]) -> list[str]:
    return [
        min(rows, key=lambda label: float(str(rows[label][name])))
        for name in ("AIC", "BIC")
        if all(name in row for row in rows.values())
    ]


def preference(name: str, rows: Mapping[str, Matches], understand: Callable[[str, Context], str | None]) -> Choice:
    """`rows` are the table's rows, by the word that chooses each."""

    def right(context: Context) -> list[str]:
        owns = {label: context.own(row) for label, row in rows.items()}
        if all(own and own.is_right for own in owns.values()):
            return _best({label: own.values for label, own in owns.items() if own})
        tables = product(*(row.right(context) for row in rows.values()))
        comparable = (fits for fits in tables if len({getattr(fit, "ticker", "") for fit in fits}) == 1)
        return [best for fits in comparable for best in _best(dict(zip(rows, (f.values() for f in fits), strict=True)))]

    def follows(context: Context) -> Iterator[tuple[Own, list[str]]]:
        owns = {label: own for label, row in rows.items() if (own := context.own(row))}
        if len(owns) == len(rows):
            yield min(owns.values(), key=lambda own: own.is_right), _best({k: own.values for k, own in owns.items()})

    return Choice(name, understand, right, HIGHER_PREFERRED, follows)
