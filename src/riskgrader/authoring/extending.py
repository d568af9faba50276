"""For writing a new kind of criterion or property, as `checks/judging/` does. These may change between releases."""

from riskgrader.authoring.returns import forecast
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.drawings import Drawing, draws
from riskgrader.marking.fields import describe, entry, number, only_cell, plain_label, read_fields
from riskgrader.marking.functions import Breach, Probe, Property
from riskgrader.marking.leaves import DAILY, Leaf, column, is_flags
from riskgrader.marking.recipes import within_tolerance
from riskgrader.marking.scene import Section
from riskgrader.marking.tolerance import Value, aligned, are_proportional, day_name, figure
from riskgrader.marking.verdicts import Candidate, Verdict, missing
from riskgrader.runner.plain import Fitted, Plain
from riskgrader.runner.record import Sighting

__all__ = [
    "DAILY",
    "Breach",
    "Candidate",
    "Criterion",
    "Drawing",
    "Fitted",
    "Leaf",
    "Plain",
    "Probe",
    "Property",
    "Section",
    "Sighting",
    "Value",
    "Verdict",
    "aligned",
    "are_proportional",
    "column",
    "day_name",
    "describe",
    "draws",
    "entry",
    "figure",
    "forecast",
    "is_flags",
    "missing",
    "number",
    "only_cell",
    "plain_label",
    "read_fields",
    "within_tolerance",
]
