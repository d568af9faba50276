"""Tells work that was handed in for the wrong assignment, by what it computes."""

from riskgrader.assignments.config import Assignment, assignment_from
from riskgrader.common.errors import UngradableError
from riskgrader.marking.chance import is_unmistakable
from riskgrader.marking.context import Context, Work
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.scene import Scene
from riskgrader.marking.survey import survey
from riskgrader.model.market import Market
from riskgrader.runner.program import Program


def refuse_other_weeks(assignment: Assignment, market: Market, work: Work, program: Program) -> None:
    """For work that answers next to nothing of this assignment."""
    if assignment.is_worked:
        return
    own_names = {name for task in assignment.settings.tasks() for name in task.names}
    for name in (name for name in assignment.course.weeks if name != assignment.name):
        other = assignment_from(name, assignment.source, assignment.course)
        if other.is_worked:
            continue
        needed = other.settings.days_needed().items()
        if any(ticker not in market.tickers or len(market.returns(ticker)) < days for ticker, days in needed):
            continue
        context = Context(market, other.settings, work, scene=Scene(work.run, None, other.tasks))
        suite = assignment.course.suite(name)
        seen = survey(suite, context)
        recognised = [
            exercise
            for exercise in suite.exercises
            if any(map(_is_telling, (leaf for part in exercise.parts for leaf in seen.get(part, ()))))
        ]
        names = {name for task in other.tasks for name in task.names if len(name) > 2} - own_names
        is_named = len(names & program.stored_names) >= 2
        if len(recognised) >= (1 if is_named else 2):
            raise UngradableError(
                f"{program.document.name} looks like work for {name}, not {assignment.name}: "
                f"it computes {name}'s answers, and next to none of these."
            )


def _is_telling(leaf: Leaf) -> bool:
    return is_unmistakable(leaf.value)
