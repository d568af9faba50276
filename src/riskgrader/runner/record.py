"""What one run of a submission produced, and which of its errors explains a missing answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from riskgrader.runner.plain import Floats, Plain
from riskgrader.runner.program import FIGURE, Place, Statement, Target


@dataclass(frozen=True)
class Failure:
    statement: int
    place: Place
    text: str  # Such as "NameError: name 'x' is not defined".
    skipped: tuple[int, ...] = ()  # The statements that were lost with it, itself included.

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


@dataclass
class Run:
    held: dict[str, dict[int, Plain]] = field(default_factory=dict)  # Each name's value, by the step that changed it.
    figures: list[tuple[int, list[Floats]]] = field(default_factory=list)  # Each figure's step, and the series on it.
    failures: list[Failure] = field(default_factory=list)
    failed_asserts: list[Failure] = field(default_factory=list)
    only_drew: set[int] = field(default_factory=set)  # The statements that drew, and fitted nothing.
    steps_done: int = 0

    def value_at(self, name: str, step: int) -> Plain:
        history = self.held.get(name, {})
        return history.get(max((changed for changed in history if changed <= step), default=-1))

    def last(self, name: str) -> Plain:
        return self.value_at(name, self.steps_done)


class Blame:
    """Traces knock-on errors, and variables that were never set, back to the first real error."""

    def __init__(self, statements: Iterable[Statement], run: Run) -> None:
        lost = {number: failure for failure in run.failures for number in failure.skipped}
        self._spoiled: dict[Target, Failure] = {}  # Never set, or computed from something that was not.
        self._unset: dict[Target, Failure] = {}
        self._roots: dict[Failure, Failure] = {}
        for statement in statements:
            cause = _first(self._spoiled, statement.reads)
            if failure := lost.get(statement.number):
                cause = self._roots.setdefault(failure, cause or failure)
            for target in statement.stores:
                if cause:
                    self._spoiled.setdefault(target, cause)
                    if failure:
                        self._unset.setdefault(target, cause)
                elif target != FIGURE:
                    self._spoiled.pop(target, None)
                    self._unset.pop(target, None)

    @property
    def real_errors(self) -> list[Failure]:
        return list(dict.fromkeys(self._roots.values()))

    def cause(self, targets: Iterable[Target], *, direct: bool = False) -> Failure | None:
        """With `direct`, only if the target's own statement failed or was skipped."""
        return _first(self._unset if direct else self._spoiled, targets)


def overlaps(target: Target, others: Iterable[Target]) -> bool:
    name, key = target
    return any(name == other and (key is None or other_key in (None, key)) for other, other_key in others)


def _first(causes: dict[Target, Failure], wanted: Iterable[Target]) -> Failure | None:
    found = [failure for target, failure in causes.items() if overlaps(target, wanted)]
    return min(found, key=lambda failure: failure.statement, default=None)
