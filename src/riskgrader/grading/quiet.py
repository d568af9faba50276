"""The conditions under which the grader computes answers, right or wrong."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from riskgrader.runner.optima import fits_remembered


@contextmanager
def quietly() -> Iterator[None]:
    """Wrong answers overflow and divide by zero as a matter of course."""
    with warnings.catch_warnings(), fits_remembered():
        warnings.simplefilter("ignore")
        yield
