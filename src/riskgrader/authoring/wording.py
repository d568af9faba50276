"""The words that students may print beside an answer, as far as its name and labels suggest them."""

import re
from collections.abc import Sequence

from riskgrader.marking.fields import Term
from riskgrader.marking.shapes import Cell

# Each line is one thing, in the ways that it is written.
_SYNONYMS = (
    r"var|value.at.risk",
    r"es|c?tvar|cvar|(expected.)?shortfall",
    r"vol|volatility|sigma|sd|std|stdev|standard.dev\w*",
    r"mean|average|avg|mu",
    r"daily|day|1d",
    r"annual\w*|ann|year\w*",
    r"normal|norm|gauss\w*|parametric",
    r"hs|hist\w*|empirical",
    r"mc|monte.carlo|sim\w*",
    r"port|portfolio|fund",
    r"corr\w*|rho",
    r"kurt\w*",
    r"skew\w*",
    r"pval\w*|p.?value",
    r"lr|stat\w*",
    r"viol\w*|exceed\w*|breach\w*|exceptions?",
)
_SAY_NOTHING = {"n", "of", "the", "to", "value", "num"}


def _pattern(word: str) -> str:
    known = next((line for line in _SYNONYMS if re.fullmatch(line, word, re.IGNORECASE)), re.escape(word))
    return rf"(?<![^\W_])(?:{known})(?![^\W_])"


def _patterns(name: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+|\d+", name.casefold())
    return {_pattern(word) for word in words if word not in _SAY_NOTHING}


def words_for(name: str, siblings: Sequence[str]) -> tuple[str, str]:
    """A pattern for the words that tell it from the task's other answers, and one for any text that is not theirs."""
    mine, theirs = _patterns(name), [_patterns(other) for other in siblings]
    shared = set.intersection(mine, *theirs) if theirs else set()
    # Text is another's only if it has every word that tells that one apart.
    theirs_alone = ["".join(f"(?=.*{word})" for word in sorted(each - shared)) for each in theirs if each - mine]
    return "|".join(sorted(mine - shared)), f"^(?!{'|'.join(theirs_alone)})" if theirs_alone else "."


def terms_for(cell: Cell) -> tuple[Term, ...]:
    """Its row and its column. A matrix with the same labels on both sides has none, and nor has a side of numbers."""
    sides = [index for index in cell.indexes if index.labels and all(map(_is_a_word, index.labels))]
    if len({index.labels for index in sides}) < len(sides):
        return ()
    return tuple(Term(f"label among {index.labels}", index.label, _label_pattern(index.label)) for index in sides)


def _is_a_word(label: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d_]\w{1,20}", label))


def _label_pattern(label: str) -> str:
    return _pattern(label.replace("_", " "))  # As labels are read.
