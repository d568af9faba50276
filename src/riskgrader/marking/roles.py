"""What part a judged value plays in the student's work."""

from enum import Enum, auto

from riskgrader.marking.context import Context
from riskgrader.marking.general_slips import ANOTHER_ANSWER, OTHER_DATAS_ANSWER
from riskgrader.marking.judging import Judgement
from riskgrader.marking.recipes import Slip, Trait


class Role(Enum):
    PASSES = auto()  # It is right, follows through, or only repeats a mistake that has been charged.
    MISTAKE = auto()
    EXTRA = auto()  # A mistake that could be a variation which the student chose to add.
    WORKING = auto()  # A mistake that gives a value which right work has on its way, such as a variance.
    OTHER_WORK = auto()  # It is for another security, model or setting, or a mistake gives another answer's value.
    ANOTHER_ANSWER = auto()  # No mistake gives it, but it is the answer to something else.
    UNKNOWN = auto()


def role_of(judgement: Judgement, context: Context, is_anothers: bool = False) -> Role:
    """`is_anothers` is whether it is right for another answer, or was chosen as one."""
    if not judgement.explanation:
        return Role.UNKNOWN
    if any(slip.mistake in (ANOTHER_ANSWER, OTHER_DATAS_ANSWER) for slip in judgement.slips):
        return Role.ANOTHER_ANSWER
    new = _new_slips(judgement, context)
    if any(Trait.WORKING in slip.mistake.traits for slip in new):
        return Role.WORKING
    if slips_of_other_work(judgement, context) or (new and is_anothers):
        return Role.OTHER_WORK
    if any(Trait.MAY_BE_EXTRA in slip.mistake.traits for slip in new):
        return Role.EXTRA
    return Role.MISTAKE if new else Role.PASSES


def slips_of_other_work(judgement: Judgement, context: Context) -> list[Slip]:
    """Those that another exercise might make on purpose. A habit, once it has been charged, is not one of them."""
    new = _new_slips(judgement, context)
    telling = (slip for slip in judgement.slips if slip in new or Trait.HABIT not in slip.mistake.traits)
    return [slip for slip in telling if Trait.OTHER_WORK in slip.mistake.traits]


def _new_slips(judgement: Judgement, context: Context) -> list[Slip]:
    made_before = context.made_before
    return [slip for slip in judgement.slips if slip.key not in made_before]
