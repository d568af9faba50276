"""Chooses students who stand for the whole class, for a second marker or an examiner."""

from bisect import bisect
from collections.abc import Collection, Mapping, Sequence

from riskgrader.cohort.numbers import number_in
from riskgrader.common.errors import UsageError
from riskgrader.model.results import shown

BOUNDARIES = (40.0, 50.0, 60.0, 70.0)  # Percentages.
BORDERLINE = 2  # Percentage points either side of one.


def boundaries_in(text: str) -> tuple[float, ...]:
    boundaries = sorted({number_in(part) for part in text.replace(",", " ").split()})
    if not boundaries or not all(0 < boundary < 100 for boundary in boundaries):
        raise UsageError("Give the boundaries as percentages, such as 40, 50, 60, 70.")
    return tuple(boundaries)


def band_name(percentage: float, boundaries: Sequence[float]) -> str:
    band = bisect(boundaries, percentage)
    if band == 0:
        return f"under {shown(boundaries[0])}%"
    if band == len(boundaries):
        return f"{shown(boundaries[-1])}% and over"
    return f"{shown(boundaries[band - 1])}% to under {shown(boundaries[band])}%"


def borderlines(percentages: Mapping[str, float], boundaries: Sequence[float]) -> list[str]:
    """The nearest first."""
    distances = {student: min(abs(own - each) for each in boundaries) for student, own in percentages.items()}
    return sorted((student for student in distances if distances[student] <= BORDERLINE), key=distances.__getitem__)


def spread(
    percentages: Mapping[str, float], size: int, boundaries: Sequence[float], preferred: Collection[str] = ()
) -> list[str]:
    """One from each band, the highest and the lowest, the nearest to each boundary, and then from the widest gaps."""
    ranked = sorted(percentages, key=percentages.__getitem__)
    bands: dict[int, list[str]] = {}
    for student in ranked:
        bands.setdefault(bisect(boundaries, percentages[student]), []).append(student)
    nearest = [student for boundary in boundaries for student in borderlines(percentages, [boundary])[:1]]
    wanted = [*(_middle(band, preferred) for band in bands.values()), *ranked[-1:], *ranked[:1], *nearest]
    chosen = set(list(dict.fromkeys(wanted))[:size])
    while len(chosen) < min(size, len(ranked)):
        gaps: list[list[str]] = [[]]
        for student in ranked:
            if student in chosen:
                gaps.append([])
            else:
                gaps[-1].append(student)
        chosen.add(_middle(max(gaps, key=len), preferred))
    return [student for student in ranked if student in chosen]


def _middle(students: Sequence[str], preferred: Collection[str]) -> str:
    choices = [student for student in students if student in preferred] or students
    return choices[len(choices) // 2]
