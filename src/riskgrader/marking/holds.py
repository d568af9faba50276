"""Where the kit cannot tell, it says in one sentence what a person should look at."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Check, Criterion
from riskgrader.marking.leaves import column
from riskgrader.marking.scene import Rank
from riskgrader.marking.verdicts import Verdict
from riskgrader.runner.plain import Column, Floats

_MUCH_WORK = 6  # Distinct daily series that answer nothing.
_LITTLE = 0.25  # Of the tasks.


def reviews(checks: Sequence[Check], context: Context, mentioned: Collection[str]) -> dict[str, str]:
    reasons = ((check.task_id, _review(check, context, check.task_id in mentioned)) for check in checks)
    found = {task: reason for task, reason in reasons if reason}
    absent = [check.task_id for check in checks if not any(context.verdicts[c].state != "missing" for c in check.parts)]
    if context.scene and context.program and len(absent) >= (1 - _LITTLE) * len(checks):
        scene, days = context.scene, context.market.frame.tail(1).to_numpy()
        strange = [
            s for s in scene.leaves.daily if not scene.is_anothers(s[0], None) and not _is_data(column(s[0]), days)
        ]
        if len(strange) >= _MUCH_WORK or context.run.is_cut_short:
            reason = "The work computes a good deal that the kit did not recognise: see whether it answers this task."
            found = dict.fromkeys(absent, reason) | found
    return found


def _is_data(series: Column, last_day: Floats) -> bool:
    return any(np.isclose(series.values[-1], form).any() for form in (last_day, 100 * last_day, last_day**2))


def _review(check: Check, context: Context, is_mentioned: bool) -> str:
    scored = {c: verdict for c in check.parts if (verdict := context.verdicts[c]).is_scored}
    for criterion, verdict in scored.items():
        subject = _subject(criterion, verdict, context)
        if verdict.doubt:
            return f"{subject} was taken as the answer, but {verdict.doubt}."
        is_computed = verdict.follows_the_data or verdict.form is not None
        if verdict.state == "wrong" and verdict.is_close and is_computed and not any(f.mistake for f in verdict.faults):
            return f"{subject} is close to right, for a reason that the kit cannot name: it may deserve part marks."
        if verdict.unconfirmed:
            return f"{subject} is unconfirmed: no replay showed that it is computed from the data, and not typed."
    if check.function and context.verdicts[check.function].is_answered:
        return ""
    sought = [c for c in check.criteria if c.is_sought or any(c in extra.proves for extra in check.extras)]
    absent = [c for c in sought if c in scored and scored[c].state == "missing"]
    # A count that is not found, of a series that is, beside others that are.
    has_gap = len(absent) < len(sought) and any(context.verdicts[c].is_by_value for c in sought if c in scored)
    for criterion in (c for c in absent if has_gap and c.proves):
        if all(earlier in context.verdicts and context.verdicts[earlier].is_answered for earlier in criterion.proves):
            title = criterion.title(context.settings)
            return f"Part of the answer was found, but not {title}: see whether it is there."
    if absent and (evidence := _attempted(check, context, len(absent) < len(sought), is_mentioned)):
        title = absent[0].title(context.settings)
        return f"{evidence}, but the kit did not recognise {title}: see whether it is there, and right."
    return ""


def _subject(criterion: Criterion, verdict: Verdict, context: Context) -> str:
    return f"`{verdict.attempt.label}`" if verdict.attempt else criterion.title(context.settings).capitalize()


def _attempted(check: Check, context: Context, is_partly_found: bool, is_mentioned: bool) -> str:
    """What shows that the student tried this task."""
    scene, task = context.scene, check.task_id
    if not (scene and scene.program) or scene.outline.is_skipped(task):
        return ""
    if context.run.is_cut_short:
        return "The work computes more values than can be gathered"
    if task in scene.exercises:
        if is_partly_found and any(context.verdicts[c].is_by_value for c in check.parts):
            return "Part of the answer was found"
        leaves = [*scene.leaves.numbers, *(leaves[0] for leaves in scene.leaves.daily)]
        is_headed = not scene.outline.is_inferred or is_mentioned
        if is_headed and not is_partly_found and any(scene.rank(leaf.sighting, task) == Rank.OWN for leaf in leaves):
            return "There is code under this exercise's heading"
    is_accounted_for = is_partly_found or scene.outline.is_omitted(task) or context.knows_the_names
    code = re.sub(r"(?m)#.*|^\s*(from|import) .*", "", scene.program.document.code)
    has_signs = check.signs and re.search(check.signs.format(**dict(context.settings)), code, re.IGNORECASE)
    return "The code seems to attempt this task" if has_signs and not is_accounted_for else ""
