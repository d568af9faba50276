"""The choice: one ranking of the versions of an answer. It knows nothing of values, code or any course."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Generic, TypeVar

from riskgrader.marking.scene import Section

Reading = TypeVar("Reading")

MISLABELLED = "its label says that it is something else"
UNCLEAR = "another version is right, and it is unclear which is meant"


@dataclass(frozen=True, order=True)
class Standing:
    """Versions are compared on the first of these in which they differ. True, or higher, wins."""

    is_named: bool = False  # It is under the variable name that the task gives.
    is_labelled_truly: bool = True  # No text beside it says that it is something else.
    is_shown_here: bool = False  # It is reported under this very task's heading.
    is_current: bool = True  # No other version has since been put in its variable.
    is_explained: bool = True  # It is right, follows through, has a known mistake or is nearly right.
    is_computed: bool = True  # It was not typed.
    is_for_this_task: bool = True  # It is not another answer, an extra, or a step of the working.
    is_reported: bool = False  # It is shown, drawn or compared with something, anywhere.
    section: Section = Section.UNLABELLED
    label_fit: int = 0  # How many things about the answer its label names.


REASONS = {
    "is_named": "is in the variable that the task names",
    "is_labelled_truly": "is not labelled as something else",
    "is_shown_here": "is shown under this task's heading",
    "is_current": "was not replaced later",
    "is_explained": "is one that we recognise",
    "is_computed": "is computed, not typed",
    "is_for_this_task": "is not part of other work",
    "is_reported": "is shown or used",
    "section": "is in the part of your work that suits the task best",
    "label_fit": "has the label that fits best",
}


@dataclass(frozen=True)
class Version(Generic[Reading]):
    """All the candidates that were judged alike."""

    reading: Reading  # What it is. The choice never looks at this.
    standing: Standing
    passes: bool  # It would cost no marks.
    reported_in: tuple[int, ...] = ()  # The steps that report it. A whole loop is within one step.
    is_meant_beyond_doubt: bool = True  # False if only its place says that it is meant as this answer.
    doubt: str = ""  # Why a person must look, should it be chosen.
    is_under_a_heading: bool = True  # False if its section was only inferred.
    is_borrowed: bool = False  # Another task computes it too.
    is_diagnosed: bool = False  # A known mistake gives it.


@dataclass(frozen=True)
class Chosen(Generic[Reading]):
    version: Version[Reading]
    others: Sequence[Version[Reading]]  # Best first.
    doubt: str = ""  # Why a person must look.
    rival: Version[Reading] | None = None  # The one that makes it doubtful.

    @property
    def reason(self) -> str:
        if not self.others:
            return "is the only candidate"
        mine, theirs = self.version.standing, self.others[0].standing
        names = (field.name for field in fields(Standing))
        deciding = next((name for name in names if getattr(mine, name) != getattr(theirs, name)), None)
        if deciding:
            return REASONS[deciding]
        if self.doubt:
            return "stands level with another, so a person will decide between them"
        if self.version.passes == self.others[0].passes:
            return "stands level with another that earns the same, and comes first"
        return "is the one that later work goes on to use"


def choose(versions: Sequence[Version[Reading]]) -> Chosen[Reading] | None:
    """The best, with a doubt if it does not clearly win. Of equals that agree, the first is taken."""
    if not versions:
        return None
    ranked = sorted(versions, key=lambda version: version.standing, reverse=True)
    level = [version for version in ranked if version.standing == ranked[0].standing]
    level = _carried_on(level) or level
    # A wrong one is taken, so that the order of the student's loop decides nothing.
    best = min(level, key=lambda version: (version.passes, not version.is_diagnosed))
    others = [version for version in ranked if version is not best]
    if not best.standing.is_labelled_truly:
        return Chosen(best, others, MISLABELLED)
    if best.passes:
        return Chosen(best, others, best.doubt)
    rivals = level if best.is_meant_beyond_doubt else [*level, *(other for other in others if _is_a_rival(other, best))]
    rival = next((version for version in rivals if version.passes), None)
    return Chosen(best, others, UNCLEAR if rival else best.doubt, rival)


def _carried_on(level: list[Version[Reading]]) -> list[Version[Reading]]:
    """Those that are used again after every one of them has been reported."""
    all_reported = max((min(version.reported_in) for version in level if version.reported_in), default=0)
    return [version for version in level if max(version.reported_in, default=0) > all_reported]


def _is_a_rival(version: Version[Reading], best: Version[Reading]) -> bool:
    """A value that another task reports for itself does not contest what this task's own section shows."""
    standing = version.standing
    is_for_another_task = version.is_borrowed and best.standing.is_shown_here and best.is_under_a_heading
    return standing.is_reported and standing.is_labelled_truly and standing.is_current and not is_for_another_task
