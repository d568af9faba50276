"""What an exercise is written with. docs/api.md shows how.

Weeks 6 and 10 are written with these too. `riskgrader.authoring.extending` has what their recipes need besides.
"""

from riskgrader.authoring.returns import halfway, no_look_ahead, random_returns, random_var
from riskgrader.authoring.weeks import Week
from riskgrader.marking.answers import Answer, FitAnswer, NumberAnswer, Search, SeriesAnswer, TableAnswer
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.follow_through import Repeated, Uses
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.recipes import Mistake, Trait
from riskgrader.marking.simulated import SimulatedAnswer
from riskgrader.marking.tolerance import Tolerance
from riskgrader.marking.words import WordAnswer
from riskgrader.model.tasks import Written

__all__ = [
    "Answer",
    "Exercise",
    "FigureAnswer",
    "FitAnswer",
    "FunctionAnswer",
    "Mistake",
    "NumberAnswer",
    "Repeated",
    "Search",
    "SeriesAnswer",
    "SimulatedAnswer",
    "TableAnswer",
    "Tolerance",
    "Trait",
    "Uses",
    "Week",
    "WordAnswer",
    "Written",
    "halfway",
    "no_look_ahead",
    "random_returns",
    "random_var",
]
