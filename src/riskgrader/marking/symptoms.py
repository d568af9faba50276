"""Names the step at which an answer goes wrong, where no known mistake reproduces it."""

from collections.abc import Sequence

from riskgrader.marking.recipes import Evidence, Mistake, Slip
from riskgrader.marking.verdicts import Fault


def symptom(mistakes: Sequence[Mistake], evidence: Evidence) -> Fault | None:
    for mistake in (mistake for mistake in mistakes if mistake.shows_in):
        assert mistake.shows_in
        words = (mistake.shows_in(recipe, evidence) for recipe in evidence.bases if recipe.has_steps)
        if (found := next((each for each in words if each is not None), None)) is not None:
            return Fault.of(Slip(mistake, found))
    return None
