"""An exercise is one task with its marking scheme. A suite is the exercises of one assignment."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.fields import Term
from riskgrader.model.market import Data, Market
from riskgrader.model.tasks import Settings, Task, Written

_LONGEST_LINE = 1000  # A check's pattern may search the rest of a line again from each place in it.
_SETTING = re.compile(r"\{(\w+)(\[\d\])?(:[^{}]*)?\}")


@dataclass(frozen=True, eq=False)
class Exercise:
    id: str  # Such as "10.es". The number is the week.
    title: str
    points: float  # For the answers, which share them by weight. A written part has its own.
    prompt: str  # Markdown. `{p}` stands for the setting of that name.
    answers: Sequence[Criterion] = ()
    written: Written | None = None
    _: KW_ONLY
    hints: Sequence[str] = ()  # Steps for a student who is stuck, shown one at a time. They hold no solution.
    setup: str = ""  # Code that the prompt takes for granted. It goes at the top of the starter.
    function: Criterion | None = None  # Earns full marks in place of the answers. If both are there, the lower counts.
    # For work under the student's own names:
    extras: Sequence[Criterion] = ()  # Judged only if they are there.
    beside: Sequence[Criterion] = ()  # Earlier answers that the task compares its own with.
    one_is_enough: bool = False  # Any one of the answers earns full marks.
    telltale_code: str = ""  # A regular expression for code that attempts this task alone.
    group: str = ""  # The heading that it is numbered under. Without one, it is part of a walk-through.
    topic: str = ""  # A regular expression for prose that is about it.
    choice: str = ""  # What a marker looks for in the prose, when a word is not given as a variable.
    stands_alone: bool = False  # A right value that only another task's section has is held.
    # For markers:
    workings: Callable[[Context], dict[str, Any]] | None = None  # Other figures for `riskgrader answers`.
    discusses: Sequence[Criterion] = ()  # Earlier answers to show beside the written one.
    needs_marker: bool = False  # Students have no other way to label its written answer than "Answer ID:".

    @property
    def parts(self) -> list[Criterion]:
        return [*self.answers, *self.extras, *filter(None, [self.function])]

    def has_telltale_code(self, code: str, settings: Settings) -> bool:
        bare = re.sub(r"(?m)#.*|^[ \t]*(from|import) .*", "", code)
        bare = "\n".join(line[:_LONGEST_LINE] for line in bare.split("\n"))
        return bool(self.telltale_code and re.search(_filled_in(self.telltale_code, settings), bare, re.IGNORECASE))

    def task(self, settings: Settings) -> Task:
        """What is asked under these settings."""
        written = self.written and replace(self.written, model_answer=_filled_in(self.written.model_answer, settings))
        return Task(
            self.id,
            _filled_in(self.title, settings),
            self.points,
            _filled_in(self.prompt, settings),
            tuple(dict.fromkeys(name for part in self.parts for name in part.names)),
            written,
            self.group,
            _filled_in(self.topic, settings),
            _filled_in(self.choice, settings),
            self.needs_marker,
            tuple(_filled_in(hint, settings) for hint in self.hints),
            self.setup,
        )


def _filled_in(text: str, settings: Settings) -> str:
    """Not `format`, since other braces may be mathematics."""
    values = dict(settings)
    return _SETTING.sub(lambda slot: slot[0].format(**values) if slot[1] in values else slot[0], text)


def _always(market: Market, settings: Any) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Suite:
    exercises: Sequence[Exercise]  # Those with an automatic part, in the order in which mistakes are charged.
    is_usable: Callable[[Market, Any], bool] = _always  # Whether the reference has an answer on this data.
    is_well_behaved: Callable[[Market, Any], bool] = _always  # Whether right work would run cleanly on it in a replay.
    replays: Sequence[Market] = ()  # The data for replays, where that is fixed and not simulated afresh.
    terms: Callable[[Market, Any], Sequence[Term]] | None = None  # How labels name its securities and methods.
    # If answers are given as plain functions: runs them on the data, to learn their form.
    prepare: Callable[["Suite", Market, Any, Data], "Suite"] | None = None
    follows_from: Mapping[str, Sequence[str]] = field(default_factory=dict)  # In a handout: the tasks that each uses.
    remarks: Sequence[tuple[str, str]] = ()  # What that showed the kit cannot judge, after the task's id.

    def on(self, market: Market, settings: Any, data: Data) -> "Suite":
        return self.prepare(self, market, settings, data) if self.prepare else self

    @property
    def parts(self) -> list[Criterion]:
        return [part for exercise in self.exercises for part in exercise.parts]
