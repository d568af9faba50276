"""Figures are judged by the data drawn on them. Each line, level or histogram is a part of the answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import compress
from typing import Any

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.likeness_of_marks import shows
from riskgrader.marking.recipes import Mistake, Trait
from riskgrader.marking.scene import Section
from riskgrader.marking.verdicts import Fault, Verdict, missing
from riskgrader.runner.marks import Mark
from riskgrader.runner.program import FIGURE, Target
from riskgrader.runner.record import Sighting

_UNITS = (1, 100, 0.01, 1e-3, 1e3, 1e-6, 1e6, 1e-9, 1e9)

MIRRORED = Mistake(
    "drawn-with-the-wrong-sign",
    "sign",
    "is drawn on the wrong side of zero",
    "Draw everything on one figure with the same sign for a loss.",
    credit=0.5,
    traits=Trait.CHARGED_EACH_TIME,
)
_NOT_DRAWN = Fault(("other",), "is not on your figure, or is drawn from other values", "Check what each line plots.")


@dataclass(frozen=True, eq=False)
class FigureAnswer(Criterion):
    """`name` says what should be drawn, and `compute` draws it with matplotlib or plotly."""

    _: KW_ONLY
    # All that the right figure shows, and then the same given each wrong answer that it builds on.
    right: Callable[[Context], Iterable[tuple[str, Sequence[Mark]]]] | None = None
    position: int = 0  # Which of those marks this is.
    is_simulated: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return ()

    def targets(self, settings: Any) -> list[Target]:
        return [FIGURE]

    def catalogue(self) -> Iterable[Mistake]:
        return [MIRRORED]

    def judge(self, context: Context) -> Verdict:
        assert self.right and context.scene
        scene = context.scene
        # Live variables have no sections.
        is_suitable = (
            not scene.program or scene.section(seen, context.task) >= Section.UNLABELLED
            for _, seen in context.run.marks
        )
        suitable = list(compress(context.run.marks, is_suitable))
        mirrored = None
        for follows, marks in self.right(context) if context.run.marks else ():
            wanted = marks[self.position]
            # Elsewhere, a figure is this one only if it is all there.
            is_whole = all(self._drawn(mark, context.run.marks, 1) for mark in marks)
            drawn = context.run.marks if is_whole else suitable
            if seen := self._drawn(wanted, drawn, 1):
                return Verdict("right", follows=follows, evidence=[seen])
            if seen := self._drawn(wanted, drawn, -1):
                if len(marks) > 1 and all(self._drawn(mark, drawn, -1) for mark in marks):
                    return Verdict("right", follows=follows, evidence=[seen])  # It shows losses, and not gains.
                mirrored = mirrored or seen
        if mirrored:
            return Verdict("wrong", [Fault.of(MIRRORED)], evidence=[mirrored])
        here = [seen for _, seen in suitable if scene.section(seen, context.task) == Section.OWN]
        if not here:
            absent = missing("is on no figure", "Draw the figure that the task asks for.")
            if suitable:
                return replace(absent, hold="There is a figure with no label: see whether it is this one.")
            return absent
        hold = f"The kit did not find {self.name} on the figure: see whether it is needed, and right."
        return Verdict("wrong", [_NOT_DRAWN], evidence=here, hold=hold)

    def _drawn(self, wanted: Mark, drawn: Sequence[tuple[Mark, Sighting]], sign: int) -> Sighting | None:
        tries = ((mark, seen, sign * unit) for unit in _UNITS for mark, seen in drawn)
        return next((seen for mark, seen, factor in tries if shows(mark, wanted, factor, self.is_simulated)), None)
