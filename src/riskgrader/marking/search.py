"""Asks Hypothesis for a small counterexample, so that the same file always gets the same one."""

from collections.abc import Callable, Hashable, Sequence
from random import Random
from typing import TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

Option = TypeVar("Option")
Example = TypeVar("Example", bound=Hashable)
Found = TypeVar("Found")

_MOST_SHRINKS = 25


def one_of(options: Sequence[Option]) -> st.SearchStrategy[Option]:
    """Shrinks towards the first option.

    Built from booleans, because Hypothesis seeds its integers with literals from whatever modules are loaded.
    """
    bits = st.tuples(*[st.booleans()] * (len(options) - 1).bit_length())
    return bits.map(lambda drawn: options[sum(bit << place for place, bit in enumerate(drawn[::-1])) % len(options)])


def counterexample(
    examples: st.SearchStrategy[Example], breach: Callable[[Example], Found | None], count: int, shrink: bool = True
) -> Found | None:
    """What `breach` says of the smallest example that it objects to. Each example is tried once."""
    tried: dict[Example, Found | None] = {}

    def is_breach(example: Example) -> bool:
        if example not in tried and len(tried) < count + _MOST_SHRINKS:
            tried[example] = breach(example)
        return tried.get(example) is not None

    options = settings(
        settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        return tried[find(examples, is_breach, settings=options, random=Random(0))]
    except NoSuchExample:
        return None
