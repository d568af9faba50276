"""Where the kit cannot tell, it says in one sentence what a person should look at."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Check, Criterion
from riskgrader.marking.matches import Matches
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.verdicts import Verdict
from riskgrader.runner.plain import Column, Floats

Verdicts = Mapping[Criterion, Verdict]

_MUCH_WORK = 6  # Distinct daily series that answer nothing.
_LITTLE = 0.25  # Of the tasks.


def holds(checks: Sequence[Check], verdicts: Verdicts, context: Context, mentioned: Collection[str]) -> dict[str, str]:
    """By task. `mentioned` are the tasks that the student has words for."""
    found = {}
    symptoms: set[Mistake] = set()
    for check in checks:
        reason = _of_answers(check, verdicts, context, symptoms) or _of_absences(check, verdicts, context, mentioned)
        made = (fault.mistake for part in check.parts for fault in verdicts[part].faults)
        symptoms.update(mistake for mistake in made if mistake and mistake.shows_in)
        if reason:
            found[check.task_id] = reason
    absent = [check.task_id for check in checks if all(verdicts[part].state == "missing" for part in check.parts)]
    if len(absent) >= (1 - _LITTLE) * len(checks) and _computes_much_else(context):
        reason = "The work computes a good deal that the kit did not recognise: see whether it answers this task."
        found = dict.fromkeys(absent, reason) | found
    return found


def _of_answers(check: Check, verdicts: Verdicts, context: Context, earlier_symptoms: Collection[Mistake]) -> str:
    for criterion in (part for part in check.parts if verdicts[part].is_scored):
        verdict, title = verdicts[criterion], criterion.title(context.settings)
        title = title if title.startswith("the ") else f"`{title}`"
        if verdict.doubt:
            return f"A value was taken as {title}, but {verdict.doubt}."
        if any(fault.mistake in earlier_symptoms for fault in verdict.faults):
            return f"An earlier task went wrong in the same way as {title}: see whether that is one mistake or two."
        is_judged_by_values = isinstance(criterion, Matches) or verdict.form is not None
        is_unexplained = verdict.state == "wrong" and not any(fault.mistake for fault in verdict.faults)
        if is_unexplained and is_judged_by_values and not verdict.is_junk:
            return f"The kit cannot name what is wrong with {title}: it may deserve part marks."
        if verdict.unconfirmed:
            return f"The kit could not run the work on other returns as far as {title}, so it is unconfirmed: see that it is computed from the data, and not typed."
    return ""


def _of_absences(check: Check, verdicts: Verdicts, context: Context, mentioned: Collection[str]) -> str:
    """An attempt is never "not attempted"."""
    if check.function and verdicts[check.function].is_answered:
        return ""
    wanted = [part for part in check.criteria if verdicts[part].is_scored]
    absent = [part for part in wanted if verdicts[part].state == "missing" and not part.may_be_in_prose]
    if absent and (evidence := _attempted(check, verdicts, context, check.task_id in mentioned)):
        title = next((part for part in absent if part.is_sought), absent[0]).title(context.settings)
        return f"{evidence}, but the kit did not find {title}: see whether it is there, and right."
    return ""


def _attempted(check: Check, verdicts: Verdicts, context: Context, is_mentioned: bool) -> str:
    """What shows that the student tried this task."""
    scene, task = context.scene, check.task_id
    if not (scene and scene.program) or scene.outline.is_skipped(task):
        return ""
    if context.run.is_cut_short:
        return "The work computes more values than can be gathered"
    found = [verdicts[part] for part in check.parts if verdicts[part].state not in ("missing", "in prose")]
    if found:
        is_by_value = any(verdict.is_by_value for verdict in found)
        return "Part of the answer was found" if is_by_value and scene.reports_unowned_values(task) else ""
    is_headed = not scene.outline.is_inferred or is_mentioned
    if is_headed and scene.has_code(task):
        return "There is code under this task's heading"
    is_accounted_for = not is_mentioned and (scene.outline.is_omitted(task) or scene.has_heading(task))
    if not is_accounted_for and check.has_signs(scene.program.document.code, context.settings):
        return "The code seems to attempt this task"
    return ""


def _computes_much_else(context: Context) -> bool:
    scene, last_day = context.scene, context.market.frame.tail(1).to_numpy()
    if not (scene and scene.program):
        return False
    strange = [each for each in scene.leaves.daily if not scene.owners(each) and not _is_data(each.series, last_day)]
    return len(strange) >= _MUCH_WORK or context.run.is_cut_short


def _is_data(series: Column, last_day: Floats) -> bool:
    return any(np.isclose(series.values[-1], form).any() for form in (last_day, 100 * last_day, last_day**2))
