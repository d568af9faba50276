"""What is asked. The tasks follow Jon Danielsson's financial-risk course notes (LSE, version 5.0)."""

from riskgrader.exercises.model import Settings
from riskgrader.exercises.week06 import Week06
from riskgrader.exercises.week10 import Week10

ASSIGNMENTS: dict[str, type[Settings]] = {"week06": Week06, "week10": Week10}
