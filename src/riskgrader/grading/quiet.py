"""The conditions under which the grader computes answers, right or wrong."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def quietly() -> Iterator[None]:
    """Wrong answers overflow and divide by zero as a matter of course."""
    with warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        if "arch" in sys.modules:  # It is slow to import, and some coursework fits nothing.
            from riskgrader.runner.optima import fits_remembered

            stack.enter_context(fits_remembered())
        yield
