"""The course that comes with the kit. In a handout, this file is replaced by one that opens the sealed course."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from riskgrader.assignments.course import Course, asking
from riskgrader.common.files import PACKAGE
from riskgrader.exercises.week06 import Week06
from riskgrader.exercises.week10 import Week10


def _exercises(week: str) -> Any:
    return import_module(f"riskgrader.checks.{week}").EXERCISES


def _solutions(week: str) -> dict[str, Path]:
    files = [*PACKAGE.glob("reference/[!_]*.py"), *PACKAGE.glob(f"examples/{week}/*.*")]
    return {path.relative_to(PACKAGE).as_posix(): path for path in sorted(files)}


COURSE = Course(
    weeks={
        "week06": asking(Week06, partial(_exercises, "week06")),
        "week10": asking(Week10, partial(_exercises, "week10")),
    },
    suite=lambda week: import_module(f"riskgrader.checks.{week}").SUITE,
    data=lambda week: import_module("riskgrader.exercises.returns_file").DATA,
    opening_code="""import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arch import arch_model
from scipy import stats""",
    solutions=_solutions,
)
