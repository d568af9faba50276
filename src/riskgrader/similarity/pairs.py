"""Scores pairs of work by the rare traces that they share.

A trace that much of the class has is dropped. So each one joins a bounded number of pairs, and the cost grows with the
class and not with its square.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from riskgrader.similarity.traces import Work, code_traces, word_traces

Traces = NDArray[np.int64]

_FEWEST_SHARERS, _MOST_SHARERS, _SHARE_OF_THE_CLASS = 4, 30, 0.1  # How many can have a trace that still counts.
# Many may copy the kit's own code, so its traces count until this share of the class has them.
_KITS_OWN_IF_UNDER = 0.4
_CODE_SHARE, _FEWEST_CODE_TRACES = 0.25, 30
_CODE_SHARE_WITH_THE_KIT = 0.5  # Its solutions take the obvious route, so honest work has many of their lines.
_FEWEST_WORD_RUNS = 20
# Too little to list a pair, but enough to show beside other evidence.
_CODE_SHARE_TO_SHOW, _WORD_RUNS_TO_SHOW = 0.15, 5
_MOST_WITH_A_RARE_VALUE = 3


@dataclass(frozen=True)
class Overlap:
    """What two works share of one kind of trace."""

    weight: float  # How many rare traces. One counts for less if others have it too.
    share: float  # Of the shorter work's weight.
    rare: tuple[Traces, Traces]  # Each work's traces that count.

    def traces(self) -> set[int]:
        return set(np.intersect1d(*self.rare).tolist())


@dataclass
class Pair:
    first: int  # Always a student.
    second: int
    is_with_the_kit: bool
    code: Overlap | None = None
    words: Overlap | None = None
    wrong_tasks: list[str] = field(default_factory=list)  # Where both have one rare answer that no known mistake gives.

    @property
    def code_share(self) -> float:
        return self.code.share if self.code else 0

    @property
    def strength(self) -> float:
        """1 or more is worth a person's look."""
        words = min(self.words.weight / _FEWEST_WORD_RUNS, 2) if self.words else 0
        code = self.code_share / (_CODE_SHARE_WITH_THE_KIT if self.is_with_the_kit else _CODE_SHARE)
        strength = max(code, words)
        return strength + 1 if self.wrong_tasks else strength


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]  # The strongest first.
    teammates: int  # How many more pairs are alike, but are within a team.


def compare(works: Sequence[Work], students: int, kits_own: int, material: Sequence[Work]) -> Comparison:
    """The first `students` are the class, and the last `kits_own` are the kit's. Earlier years come between."""
    given = np.concatenate([np.empty(0, np.int64), *(traces for work in material for traces in _traces_of(work))])
    code, words = (
        [np.setdiff1d(traces, given) for traces in kind] for kind in zip(*map(_traces_of, works), strict=True)
    )
    people = len(works) - kits_own
    pairs: dict[tuple[int, int], Pair] = {}

    def pair_of(first: int, second: int) -> Pair:
        return pairs.setdefault((first, second), Pair(first, second, is_with_the_kit=second >= people))

    for first, second, overlap in _overlaps(code, students, people, _FEWEST_CODE_TRACES):
        if overlap.share >= _CODE_SHARE_TO_SHOW:
            pair_of(first, second).code = overlap
    for first, second, overlap in _overlaps(words, students, people, _WORD_RUNS_TO_SHOW):
        pair_of(first, second).words = overlap
    for first, second, task in _same_unexplained_answers(works[:students]):
        pair_of(first, second).wrong_tasks.append(task)
    alike = sorted((pair for pair in pairs.values() if pair.strength >= 1), key=_rank)
    apart = [pair for pair in alike if not works[pair.first].teams & works[pair.second].teams]
    return Comparison(list(_with_closest_of_the_kits(apart)), teammates=len(alike) - len(apart))


def _rank(pair: Pair) -> tuple[float, float]:
    """Of two works that each hold all of a third, the one that shares more comes first."""
    return -round(pair.strength, 6), -pair.code.weight if pair.code else 0


def _traces_of(work: Work) -> tuple[Traces, Traces]:
    words = {trace for text in work.answers.values() for trace in word_traces(text)}
    return np.fromiter(code_traces(work.document), np.int64), np.fromiter(words, np.int64)


def _overlaps(
    traces: Sequence[Traces], students: int, people: int, least_weight: int
) -> Iterator[tuple[int, int, Overlap]]:
    """Each student and a later work. The works after the first `people` are the kit's."""
    distinct, columns = np.unique(np.concatenate(traces), return_inverse=True)
    rows = np.repeat(np.arange(len(traces)), [len(each) for each in traces])
    has = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (len(traces), len(distinct)))
    sharers = np.asarray(has[:people].sum(axis=0)).ravel()
    is_the_kits = np.asarray(has[people:].sum(axis=0)).ravel() > 0
    most = np.clip(_SHARE_OF_THE_CLASS * people, _FEWEST_SHARERS, _MOST_SHARERS)
    # A small class cannot show which lines are stock, but the kit's solutions can. One who copied much of those is
    # paired with the kit instead.
    between_people = (sharers <= most) & ~is_the_kits
    with_the_kit = sharers <= max(most, _KITS_OWN_IF_UNDER * people)
    for others, is_rare in ((slice(0, people), between_people), (slice(people, None), with_the_kit)):
        rare = has[:, np.flatnonzero(is_rare)]
        rare_traces = np.split(distinct[is_rare][rare.indices], rare.indptr[1:-1])
        # A trace that only two have is the strongest evidence.
        weighed = rare.multiply(np.sqrt(2 / np.maximum(sharers[is_rare], 2))).tocsr()
        sizes, shared = np.asarray(weighed.sum(axis=1)).ravel(), (weighed[:students] @ rare[others].T).tocoo()
        seconds = shared.col + others.start
        kept = (seconds > shared.row) & (shared.data.round() >= least_weight)
        for first, second, weight in zip(
            shared.row[kept].tolist(), seconds[kept].tolist(), shared.data[kept].tolist(), strict=True
        ):
            share = weight / min(sizes[first], sizes[second])
            yield first, second, Overlap(round(weight), share, (rare_traces[first], rare_traces[second]))


def _same_unexplained_answers(works: Sequence[Work]) -> Iterator[tuple[int, int, str]]:
    """Each pair and task, once. A known mistake is no evidence: it is known because people make it unaided."""
    explained = {value for work in works for value in work.explained_values}  # It may be named in only one's work.
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, work in enumerate(works):
        for task in work.unexplained:
            for value in sorted(set(task.unnamed_values.split()) - explained):
                holders[task.id, value].append(number)
    yield from dict.fromkeys(
        (first, second, task_id)
        for (task_id, _), numbers in holders.items()
        if len(numbers) <= _MOST_WITH_A_RARE_VALUE
        for first, second in combinations(numbers, 2)
    )


def _with_closest_of_the_kits(pairs: Sequence[Pair]) -> Iterator[Pair]:
    """The kit's examples are variants of each other, so one who is like one file is like several."""
    named: set[tuple[int, bool]] = set()
    for pair in pairs:
        if pair.is_with_the_kit:
            match = (pair.first, pair.code is not None)  # A student may match a file, and the model answers too.
            if match in named:
                continue
            named.add(match)
        yield pair
