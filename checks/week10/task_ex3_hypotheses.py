"""10.ex3: the coverage test's hypotheses. A person marks all of it.

Marking scheme (generated)
- 3 points besides for the written part, which a person marks by its rubric.
"""

from riskgrader.authoring import Exercise, Written
from riskgrader.exercises.common import APPLY

EXERCISE = Exercise(
    "10.ex3",
    "The hypotheses",
    points=0,
    prompt="This task needs no code.",
    written=Written(
        3,
        "Put the coverage test's null and alternative hypotheses into words.",
        "Half for a null about the true probability of a violation, not the observed rate. Half for "
        "a two-sided alternative.",
        "Null: the chance of a violation on any day is {p:g}. Alternative: it is some other "
        "number, whether larger or smaller.",
        items=(
            (1 / 2, "The null is about the true probability"),
            (1 / 2, "The alternative is two-sided"),
        ),
    ),
    group=APPLY,
    topic=r"\bnull\b|hypothes|alternative|\bH_?[01a]\b",
    hints=[
        "Which quantity is the test about, and which value of it is being tested?",
        "Would too few violations count against the null too?",
    ],
)
