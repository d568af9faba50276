"""Grades weeks 6 (GARCH) and 10 (backtesting VaR) of a financial-risk course.

This module imports nothing at load time: students import it in notebooks, pytest imports it on every run,
and the process that runs students' code must never load the reference.
"""

__all__ = ["check", "hint"]


def check(what: str = "", data: str | None = None, course: str | None = None, *, full: bool = False) -> None:
    """Check a task such as "10.4", or with nothing, every task.

    It judges your variables as they are now. With `full=True` it runs all your code afresh, as your instructor will.
    `data` is the path of Returns.csv, when that is not in the current folder. `course` is a folder of exercises.
    """
    import sys

    from riskgrader.notebook.checking import check_namespace

    check_namespace(what, sys._getframe(1).f_globals, data, course, full)


def hint(task: str = "", step: int | None = None, course: str | None = None) -> None:
    """Show the next step towards a task such as "10.5", or the steps up to this one."""
    import sys

    from riskgrader.notebook.hinting import hint_namespace

    hint_namespace(task, step, sys._getframe(1).f_globals, course)
