"""What one run of a submission produced, and which of its errors explains a missing answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from riskgrader.runner.documents import Place
from riskgrader.runner.marks import Mark
from riskgrader.runner.plain import Column, Floats, Plain
from riskgrader.runner.program import FIGURE, Statement, Target, overlaps
from riskgrader.runner.watching import Site


@dataclass(frozen=True)
class Failure:
    statement: int
    place: Place
    text: str  # Such as "NameError: name 'x' is not defined".
    skipped: tuple[int, ...] = ()  # The statements that were lost with it, itself included.

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


class Spot(NamedTuple):
    """Where and when a value was seen. The same spot can be looked up in a run on other data."""

    statement: int
    site: int | None  # None for what a variable held at the end of a step.
    round: int


@dataclass(frozen=True, eq=False)
class Sighting:
    value: Plain
    site: Site
    spot: Spot
    step: int  # A cell, or a top-level statement of a script.
    order: int
    lines: tuple[tuple[int, int], ...] = ()  # The cell and line of each call that led to it, outermost first.
    captions: tuple[str, ...] = ("",)  # The text that touches it as it is printed or drawn, and then any further off.


@dataclass(eq=False)
class Run:
    sightings: list[Sighting] = field(default_factory=list)
    held: dict[str, dict[int, Plain]] = field(default_factory=dict)  # Each name's value, by the step that changed it.
    failures: list[Failure] = field(default_factory=list)
    failed_asserts: list[Failure] = field(default_factory=list)
    version_signs: list[Failure] = field(default_factory=list)  # Failures that other versions may not have.
    warnings: list[Failure] = field(default_factory=list)  # Of what the libraries say they will stop allowing.
    pictures: dict[int, bytes] = field(default_factory=dict)  # Each figure as a PNG file, if those were asked for.
    has_read_data: bool = False
    steps_done: int = 0
    is_cut_short: bool = False  # There were more values than could be gathered.
    may_fit_unseen: bool = True  # The code may fit a model without `arch`.
    may_have_garch: bool = True  # The code has some word for it, and so may have typed its parameters.
    figures: dict[float, list[Floats]] = field(default_factory=dict)  # The series on each figure, by its number.
    marks: list[tuple[Mark, Sighting]] = field(default_factory=list)  # All that is drawn, if that was asked for.
    numbers: frozenset[float] = frozenset()  # Those that are written in the code.
    live_code: str = ""  # In a live session, all that has been run.
    typed_names: frozenset[str] = frozenset()  # And the names there that hold nothing but written numbers.
    _by_spot: dict[Spot, Plain] = field(default_factory=dict)
    _traces: dict[float, int] = field(default_factory=dict)  # Where each drawn series is among the sightings.
    _latest: dict[int, str | float] = field(default_factory=dict)  # What each site held last, for captions.

    def see(self, value: Plain, site: Site, spot: Spot, step: int, lines: tuple[tuple[int, int], ...] = ()) -> None:
        captions = site.caption.texts(self._latest)
        if spot.site is not None:
            self._latest.pop(spot.site, None)
            if isinstance(value, str | float):
                self._latest[spot.site] = value
        match site.how, value:
            case "looped", _:
                return
            case "marked", _:
                if mark := Mark.read(value):
                    self.marks.append((mark, Sighting(None, site, spot, step, len(self.sightings), lines)))
                return
            case "drawn", [float(figure), str(legend), str(title), Column() as series, float(trace)]:
                self.figures.setdefault(figure, []).append(series.values)
                self._traces[trace] = len(self.sightings)
                value, captions = series, (legend, title)
            case "drawn", [float(trace), str(legend), str(title)]:  # It has gained words since it was drawn.
                if (at := self._traces.get(trace)) is not None:
                    self.sightings[at] = replace(self.sightings[at], captions=(legend, title))
                return
        self.sightings.append(Sighting(value, site, spot, step, len(self.sightings), lines, captions))
        self._by_spot[spot] = value

    def hold(self, name: str, value: Plain, step: int, statement: int = 0) -> None:
        """What a variable held at the end of a step."""
        self.held.setdefault(name, {})[step] = value
        self.see(value, Site("kept", name, name=name), Spot(statement, None, step), step)

    def again(self, sighting: Sighting) -> Plain:
        """What this run had where another run had that sighting."""
        if sighting.step >= self.steps_done:
            return None
        if sighting.spot.site is None:
            return self.value_at(sighting.site.name, sighting.step)
        return self._by_spot.get(sighting.spot)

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

    def root(self, failure: Failure) -> Failure:
        return self._roots.get(failure, failure)

    def cause(self, targets: Iterable[Target], *, direct: bool = False) -> Failure | None:
        """With `direct`, only if the target's own statement failed or was skipped."""
        return _first(self._unset if direct else self._spoiled, targets)


def _first(causes: dict[Target, Failure], wanted: Iterable[Target]) -> Failure | None:
    found = [failure for target, failure in causes.items() if overlaps(target, wanted)]
    return min(found, key=lambda failure: failure.statement, default=None)
