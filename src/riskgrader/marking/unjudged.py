"""An answer that the kit has no way to judge, and so holds for a person."""

from dataclasses import dataclass, replace

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.own_functions import defined_here
from riskgrader.marking.verdicts import Verdict, missing


@dataclass(frozen=True, eq=False)
class Unjudged(Criterion):
    def judge(self, context: Context) -> Verdict:
        scene = context.scene
        has_code = bool(scene and (scene.is_attempted(context.task) or defined_here(context)))
        is_unlabelled = bool(scene and not scene.outline.labelled)
        if self.held(context) is None and not (has_code or is_unlabelled):
            return missing()
        hold = f"The kit cannot judge {self.name}, so mark it by reading."
        return replace(missing("is left to a person to mark"), hold=hold)
