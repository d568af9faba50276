"""What a task's result keeps for people to look at later: what was checked, and its wrong values."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from riskgrader.marking.criteria import Criterion
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.scoring import quoted
from riskgrader.marking.verdicts import Verdict
from riskgrader.runner.plain import Column


def what_was_checked(verdicts: Mapping[Criterion, Verdict], settings: Any) -> str:
    tests = []
    for criterion, verdict in verdicts.items():
        if not (verdict.is_answered and verdict.is_scored):
            continue
        called = quoted(criterion.title(settings) if verdict.is_by_value else criterion.label(settings))
        if criterion.cell:
            called = f"each value of `{criterion.name}`"
        if isinstance(criterion, FunctionAnswer):
            called += " on generated input"
            if any("look-ahead" in rule.mistake.kinds for rule in criterion.properties):
                called += ", and for look-ahead"
        tests.append(called)
    if not tests:
        return ""
    sentences = [f"Checked: {', '.join(dict.fromkeys(tests))}."]
    if any(isinstance(value, Column) for verdict in verdicts.values() for value in verdict.values.values()):
        sentences.append("Every value of a series is compared.")
    if any(v.follows_the_data or (v.attempt and v.attempt.is_confirmed) for v in verdicts.values()):
        sentences.append("Your code was also run on other data, and the answer changed as it should.")
    return " ".join(sentences)


def wrong_values(verdicts: Iterable[Verdict]) -> list[str]:
    """Equal for two students whose wrong answers agree to six digits."""

    def digits(value: float | Column) -> list[str]:
        numbers = value.values[np.isfinite(value.values)][:-3000:-13] if isinstance(value, Column) else [value]
        return [f"{number:.6g}" for number in numbers]

    wrong = (verdict for verdict in verdicts if verdict.state == "wrong" and verdict.is_scored and not verdict.is_junk)
    seen = ([digits(value) for _, value in sorted(v.values.items())] or v.difference for v in wrong)
    return [hashlib.sha256(repr(values).encode()).hexdigest()[:12] for values in seen if values]
