"""One check module per task, and what they share. Importing registers nothing: each week lists its checks."""

from riskgrader.checks import week06, week10
from riskgrader.marking.model import Suite

SUITES: dict[str, Suite] = {"week06": week06.SUITE, "week10": week10.SUITE}
