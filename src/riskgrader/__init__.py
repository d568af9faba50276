"""Grades weeks 6 (GARCH) and 10 (backtesting VaR) of a financial-risk course.

This module imports nothing at load time: students import it in notebooks, pytest imports it on every run,
and the process that runs students' code must never load the reference.
"""

__all__ = ["check"]


def check(what: str = "", data: str | None = None, course: str | None = None) -> None:
    """Check the answers defined so far, for a task such as "10.4" or a whole assignment such as "week10".

    With "ex1", or nothing, the assignment is told from your variables and the files in this folder.
    `data` is the path of Returns.csv, when that is not in the current folder. `course` is a folder of exercises.
    """
    import sys

    from riskgrader.notebook import check_namespace

    check_namespace(what, sys._getframe(1).f_globals, data, course)
