"""Asks Hypothesis for a small counterexample, so that the same file always gets the same one."""

from collections.abc import Callable, Hashable, Sequence
from random import Random
from typing import Any, TypeVar

Found = TypeVar("Found")
_MOST_SHRINKS = 25


class Drawn:
    """The examples that `make` gives for one option from each list. They shrink towards the first options."""

    def __init__(self, make: Callable[..., Hashable], *options: Sequence[Any]) -> None:
        self.make, self.options = make, options


def counterexample(
    examples: Drawn | Sequence[Any], breach: Callable[[Any], Found | None], count: int, shrink: bool = True
) -> Found | None:
    """What `breach` says of the smallest example that it objects to. Each example is tried once."""
    if not isinstance(examples, Drawn):
        return next(filter(None, map(breach, examples)), None)
    from hypothesis import HealthCheck, Phase, Verbosity, errors, find, settings, strategies  # Slow to import.

    tried: dict[Hashable, Found | None] = {}

    def one_of(options: Sequence[Any]) -> Any:
        # Built from booleans, because Hypothesis seeds its integers with literals from whatever modules are loaded.
        bits = strategies.tuples(*[strategies.booleans()] * (len(options) - 1).bit_length())
        return bits.map(lambda drawn: options[sum(bit << at for at, bit in enumerate(drawn[::-1])) % len(options)])

    def is_breach(example: Hashable) -> bool:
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
    strategy = strategies.builds(examples.make, *map(one_of, examples.options))
    try:
        return tried[find(strategy, is_breach, settings=options, random=Random(0))]
    except errors.NoSuchExample:
        return None
