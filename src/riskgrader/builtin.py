"""The course that comes with the kit. In a handout, this file is replaced by one that opens the sealed course."""

from importlib import import_module
from pathlib import Path

from riskgrader.course import Course
from riskgrader.exercises.week06 import Week06
from riskgrader.exercises.week10 import Week10
from riskgrader.files import PACKAGE


def _solutions(week: str) -> dict[str, Path]:
    files = [*PACKAGE.glob("reference/[!_]*.py"), *PACKAGE.glob(f"examples/{week}/*.*")]
    return {path.relative_to(PACKAGE).as_posix(): path for path in sorted(files)}


COURSE = Course(
    weeks={"week06": Week06, "week10": Week10},
    suite=lambda week: import_module(f"riskgrader.checks.{week}").SUITE,
    data=lambda: import_module("riskgrader.exercises.returns_file").DATA,
    opening_code="""import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import stats""",
    solutions=_solutions,
)
