"""Names the step at which an answer goes wrong, where no known mistake reproduces it."""

from collections.abc import Sequence

from riskgrader.marking.fields import Values
from riskgrader.marking.recipes import Mistake, Recipe, Slip
from riskgrader.marking.verdicts import Fault


def symptom(mistakes: Sequence[Mistake], accepted: Sequence[Recipe], got: Values) -> Fault | None:
    for mistake in (mistake for mistake in mistakes if mistake.shows_in):
        assert mistake.shows_in
        words = (mistake.shows_in(recipe, got) for recipe in accepted if recipe.has_steps)
        if (found := next((each for each in words if each is not None), None)) is not None:
            return Fault.of(Slip(mistake, found))
    return None
