"""Every mistake that can be named, by the name that results and settings use."""

from riskgrader.assignments.config import Assignment
from riskgrader.assignments.course import Course
from riskgrader.common.errors import refuse_unknown
from riskgrader.marking.beginners import SLIPS
from riskgrader.marking.errors import RAISES
from riskgrader.marking.exercises import Suite
from riskgrader.marking.general_slips import GENERAL_SLIPS
from riskgrader.marking.hard_coding import HARD_CODED
from riskgrader.marking.look_ahead import LOOKS_AHEAD
from riskgrader.marking.recipes import Mistake


def catalogue(course: Course) -> dict[str, Mistake]:
    parts = (part for week in course.weeks for exercise in course.suite(week).exercises for part in exercise.parts)
    own = (mistake for part in parts for mistake in part.catalogue())
    return {mistake.name: mistake for mistake in (*own, HARD_CODED, LOOKS_AHEAD, RAISES, *SLIPS, *GENERAL_SLIPS)}


def refuse_unknown_credit(assignment: Assignment, prepared: Suite) -> None:
    """A worked solution's mistakes are known only once its suite has been prepared on the data."""
    generated = {mistake.name for part in prepared.parts for mistake in part.catalogue()}
    known = catalogue(assignment.course).keys() | generated
    refuse_unknown(assignment.credit, sorted(known), "the name of a mistake (in [credit])")
