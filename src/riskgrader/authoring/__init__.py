"""All that a check imports from the kit. docs/courses.md shows how to use it.

Most tasks need only `Exercise`, one kind of answer, `Mistake` and `Tolerance`. The rest is what those are built from.
"""

from riskgrader.authoring.exercises import Exercise, NumberAnswer, SeriesAnswer, Week, WordAnswer
from riskgrader.authoring.returns import halfway, no_look_ahead, random_returns, random_var
from riskgrader.market import Market
from riskgrader.marking.cases import Case, generated
from riskgrader.marking.choices import Choice
from riskgrader.marking.context import Context
from riskgrader.marking.counterexamples import Drawn
from riskgrader.marking.criteria import Check, Suite
from riskgrader.marking.fields import Field, Values, labelled, series
from riskgrader.marking.follow_through import Earlier, Repeated, Uses
from riskgrader.marking.functions import Function
from riskgrader.marking.labels import Term
from riskgrader.marking.look_ahead import days_to_shock
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.recipes import Changes, Comparison, Evidence, Known, Mistake, Recipe, Slip, Trait
from riskgrader.marking.tolerance import Tolerance
from riskgrader.marking.verdicts import Fault, Given, Own
from riskgrader.runner.plain import Column
from riskgrader.runner.record import Run
from riskgrader.runner.remembering import remembered_with_first
from riskgrader.tasks import Written

__all__ = [
    "Case",
    "Changes",
    "Check",
    "Choice",
    "Column",
    "Comparison",
    "Context",
    "Drawn",
    "Earlier",
    "Evidence",
    "Exercise",
    "Fault",
    "Field",
    "Function",
    "Given",
    "Known",
    "Market",
    "Matches",
    "Mistake",
    "NumberAnswer",
    "Own",
    "Recipe",
    "Repeated",
    "Run",
    "Search",
    "SeriesAnswer",
    "Slip",
    "Suite",
    "Term",
    "Tolerance",
    "Trait",
    "Uses",
    "Values",
    "Week",
    "WordAnswer",
    "Written",
    "days_to_shock",
    "generated",
    "halfway",
    "labelled",
    "no_look_ahead",
    "random_returns",
    "random_var",
    "remembered_with_first",
    "series",
]
