"""Makes the verdict on a chosen candidate: its faults, and where it parts from the expected values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from riskgrader.marking import tolerance
from riskgrader.marking.departure import departure
from riskgrader.marking.explanations import Explanation
from riskgrader.marking.fields import Field, Values, is_junk
from riskgrader.marking.judging import Judge, Judgement
from riskgrader.marking.leaves import leaves_in
from riskgrader.marking.recipes import Evidence
from riskgrader.marking.symptoms import symptom
from riskgrader.marking.verdicts import Candidate, Fault, Verdict


def verdict_from(judge: Judge, candidate: Candidate, judgements: Sequence[Judgement]) -> Verdict:
    """There is a judgement for each of its fields that was judged apart."""
    explanations = [judgement.explanation for judgement in judgements if judgement.explanation]
    if all(judgement.is_accepted for judgement in judgements):
        follows = next((each.follows for each in explanations if each.follows), "")
        return Verdict("right", follows=follows, attempt=candidate, recipe=explanations[0].recipe)
    slips = tuple({slip.key: slip for judgement in judgements for slip in judgement.slips}.values())
    mistaken = next((each for each in explanations if each.slips), None)
    faults = [Fault.of(slip) for slip in slips]
    verdict = Verdict("wrong", faults, attempt=candidate, slips=slips)
    if mistaken:
        verdict = replace(verdict, recipe=mistaken.recipe if mistaken.recipe.has_steps else None)
    else:
        verdict = _unexplained(verdict, judge)
    return _with_difference(verdict, judge, mistaken)


def _is_in_a_filled_table(verdict: Verdict, judge: Judge) -> bool:
    """A weight of zero among other weights is a real attempt."""
    cells = leaves_in(verdict.attempt.sightings[0]) if judge.answer.cell and verdict.attempt else ()
    return any(isinstance(leaf.value, float) and leaf.value for leaf in cells)


def _unexplained(verdict: Verdict, judge: Judge) -> Verdict:
    refused = judge.context.refused
    is_empty = is_junk(verdict.values, judge.right[0].values) and not _is_in_a_filled_table(verdict, judge)
    is_no_attempt = bool(refused) or is_empty
    recipes = [each.recipe for each in (*judge.following, *judge.right) if each.values]
    found = (
        None if is_no_attempt else symptom(judge.answer.mistakes, Evidence(verdict.values, recipes, judge.context.run))
    )
    fault = found or judge.answer.otherwise
    if judge.answer.working and verdict.attempt and not found:
        fault = replace(fault, detail=departure(verdict.attempt, judge.answer.working(judge.context), judge.context))
    if refused:
        diagnosis = f"is not right, and cannot be judged by `{refused[0]}`, which holds no real attempt"
        fault = Fault(("other",), diagnosis, "Mend the earlier answer first.")
    return replace(verdict, faults=[fault], is_junk=is_no_attempt)


def _with_difference(verdict: Verdict, judge: Judge, mistaken: Explanation | None) -> Verdict:
    """Against the accepted answer that the student came nearest to, so that no earlier mistake is shown again."""
    fields, got = judge.answer.fields, verdict.values
    meant = _meant(judge, mistaken)
    comparable = [each for each in meant if _pairs(got, each.values, fields)]
    if judge.answer.is_secret or not comparable:
        return verdict
    nearest = min(comparable, key=lambda each: _misses(got, each.values, fields))
    wrong = [pair for pair in _pairs(got, nearest.values, fields) if not pair[0].tolerance.accepts(*pair[1:])]
    if not wrong or wrong[0][0].is_a_word:
        return verdict
    field, mine, theirs = wrong[0]
    given = f"starting from your own {own(nearest.follows)}, " if nearest.follows else ""
    which = f"for {field.title}, " if field.path and not judge.answer.cell else ""
    units = "in the task's units and sign, " if verdict.attempt and verdict.attempt.unit != 1 else ""
    return replace(
        verdict,
        difference=given + units + which + tolerance.difference(mine, theirs, field.tolerance),
        plot=next(filter(None, (tolerance.plot(mine, theirs, f.tolerance) for f, mine, theirs in wrong)), None),
    )


def _meant(judge: Judge, mistaken: Explanation | None) -> Sequence[Explanation]:
    """The accepted answers that the student may have aimed at. A mistake does not show which convention they used."""
    if mistaken and mistaken.base and mistaken.base in judge.following:
        return [mistaken.base]
    if mistaken and mistaken.base in judge.right:
        return _with_the_same_choices(judge.right, mistaken.base)
    return _with_the_same_choices([*judge.right, *judge.following], mistaken)


def own(label: str) -> str:
    """A variable is quoted. A title, as in "the HS VaR", is not."""
    return label.removeprefix("the ") if label.startswith("the ") else f"`{label}`"


def _with_the_same_choices(accepted: Sequence[Explanation], mistaken: Explanation | None) -> Sequence[Explanation]:
    """Where a task allows several securities or models, those that the mistaken recipe has."""
    if not mistaken:
        return accepted

    def agreement(each: Explanation) -> int:
        return sum(each.recipe.step(step) == mistaken.recipe.step(step) for step in ("ticker", "dist"))

    best = max(map(agreement, accepted))
    return [each for each in accepted if agreement(each) == best or each.follows]


def _pairs(got: Values, want: Values, fields: Sequence[Field]) -> list[tuple[Field, Any, Any]]:
    return [(f, got[f.key], want[f.key]) for f in fields if f.judged and f.key in got and f.key in want]


def _misses(got: Values, want: Values, fields: Sequence[Field]) -> tuple[float, float]:
    """How many of its values are missing from the expected ones, and then how many differ."""
    pairs = _pairs(got, want, fields)
    return -len(pairs), sum(round(float(f.tolerance.misses(mine, theirs).mean()), 1) for f, mine, theirs in pairs)
