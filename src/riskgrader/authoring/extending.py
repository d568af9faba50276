"""For recipes, properties and new kinds of answer, as weeks 6 and 10 have. These may change between releases."""

from riskgrader.authoring.returns import forecast
from riskgrader.marking.cases import Case, generated
from riskgrader.marking.context import Context
from riskgrader.marking.counterexamples import Drawn
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Suite
from riskgrader.marking.fields import Field, Term, Values, describe, labelled, number, only_cell, plain_label, series
from riskgrader.marking.follow_through import Earlier
from riskgrader.marking.functions import Breach, Probe, Property
from riskgrader.marking.leaves import Leaf, column, is_flags
from riskgrader.marking.likeness_of_marks import draws
from riskgrader.marking.look_ahead import days_to_shock
from riskgrader.marking.recipes import Changes, Comparison, Evidence, Known, Need, Recipe, Slip, within_tolerance
from riskgrader.marking.tolerance import Value, aligned, are_proportional, day_name, figure, typical_ratio
from riskgrader.marking.verdicts import UNNAMED, Candidate, Fault, Given, Own, Verdict, missing
from riskgrader.model.market import Market
from riskgrader.runner.plain import DAILY, Column, Fitted, Plain, shifted
from riskgrader.runner.record import Run, Sighting
from riskgrader.runner.remembering import remembered_for_the_submission

__all__ = [
    "DAILY",
    "UNNAMED",
    "Breach",
    "Candidate",
    "Case",
    "Changes",
    "Column",
    "Comparison",
    "Context",
    "Criterion",
    "Drawn",
    "Earlier",
    "Evidence",
    "Fault",
    "Field",
    "Fitted",
    "Given",
    "Known",
    "Leaf",
    "Market",
    "Need",
    "Own",
    "Plain",
    "Probe",
    "Property",
    "Recipe",
    "Run",
    "Sighting",
    "Slip",
    "Suite",
    "Term",
    "Value",
    "Values",
    "Verdict",
    "aligned",
    "are_proportional",
    "column",
    "day_name",
    "days_to_shock",
    "describe",
    "draws",
    "figure",
    "forecast",
    "generated",
    "is_flags",
    "labelled",
    "missing",
    "number",
    "only_cell",
    "plain_label",
    "remembered_for_the_submission",
    "series",
    "shifted",
    "typical_ratio",
    "within_tolerance",
]
