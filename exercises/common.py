"""What both weeks' tasks share."""

import re
from functools import cache

APPLY, COMPARE, EXTEND = "Apply the method", "Compare results", "Extend the analysis"


@cache
def as_name(ticker: str) -> str:
    """As the start of a Python name: `brk_b` for BRK.B."""
    return re.sub(r"^(?=\d)", "s", re.sub(r"\W+", "_", ticker.lower()).strip("_"))
