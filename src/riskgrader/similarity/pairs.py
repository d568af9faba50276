"""Scores pairs of work by the rare traces that they share.

A trace that much of the class has is dropped. So each one joins a bounded number of pairs, and the cost grows with the
class and not with its square.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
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
_CODE_SHARE_BESIDE_A_MISTAKE = 0.18
_FEWEST_WORD_RUNS = 20
_MOST_WITH_A_RARE_VALUE = 3


@dataclass
class Pair:
    first: int
    second: int
    code: float = 0  # The share of the shorter one's rare code that the other has too.
    word_runs: int = 0
    wrong_tasks: list[str] = field(default_factory=list)  # Where they have the same rare wrong values.
    has_unnamed_values: bool = False

    @property
    def strength(self) -> float:
        """1 or more is worth a person's look."""
        code = self.code / (_CODE_SHARE_BESIDE_A_MISTAKE if self.wrong_tasks else _CODE_SHARE)
        return max(code, min(self.word_runs / _FEWEST_WORD_RUNS, 2)) + self.has_unnamed_values


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]
    common: Collection[int]  # The traces that were discounted, and are not marked on the page.


def traces_of(work: Work) -> tuple[Traces, Traces]:
    words = {trace for text in work.answers.values() for trace in word_traces(text)}
    return np.fromiter(code_traces(work.document), np.int64), np.fromiter(words, np.int64)


def compare(works: Sequence[Work], students: int, kits_own: int, material: Sequence[Work]) -> Comparison:
    """The first `students` are the class, and the last `kits_own` are the kit's. Earlier years come between."""
    given = np.concatenate([np.empty(0, np.int64), *(traces for work in material for traces in traces_of(work))])
    code, words = (
        [np.setdiff1d(traces, given) for traces in kind] for kind in zip(*map(traces_of, works), strict=True)
    )
    pairs: dict[tuple[int, int], Pair] = {}
    common = set(given.tolist())
    for first, second, count, share in _overlaps(code, students, kits_own, common):
        if count >= _FEWEST_CODE_TRACES and share >= _CODE_SHARE / 4:
            pairs.setdefault((first, second), Pair(first, second)).code = share
    for first, second, count, _ in _overlaps(words, students, kits_own, common):
        if count >= _FEWEST_WORD_RUNS / 4:
            pairs.setdefault((first, second), Pair(first, second)).word_runs = count
    for first, second, value in _same_wrong_values(works[:students]):
        pair = pairs.setdefault((first, second), Pair(first, second))
        pair.wrong_tasks = list(dict.fromkeys([*pair.wrong_tasks, works[first].wrong_values[value]]))
        pair.has_unnamed_values |= value in works[first].unnamed_values
    return Comparison(sorted((p for p in pairs.values() if p.strength >= 1), key=lambda p: -p.strength), common)


def _overlaps(
    traces: Sequence[Traces], students: int, kits_own: int, common: set[int]
) -> Iterator[tuple[int, int, int, float]]:
    """Each student and a later work, how many rare traces they share, and what share of the shorter's that is."""
    people = len(traces) - kits_own
    distinct, columns = np.unique(np.concatenate(traces), return_inverse=True)
    rows = np.repeat(np.arange(len(traces)), [len(each) for each in traces])
    has = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (len(traces), len(distinct)))
    sharers = np.asarray(has[:people].sum(axis=0)).ravel()
    most = np.clip(_SHARE_OF_THE_CLASS * people, _FEWEST_SHARERS, _MOST_SHARERS)
    most_of_the_kits = max(most, _KITS_OWN_IF_UNDER * people)
    common.update(distinct[sharers > most_of_the_kits].tolist())
    for others, limit in ((slice(0, people), most), (slice(people, None), most_of_the_kits)):
        # A trace that only two have is the strongest evidence.
        weights = (sharers <= limit) * np.minimum(1, 2 / np.maximum(sharers, 1)) ** 0.5
        rare = has[:, np.flatnonzero(weights)]
        weighed = rare.multiply(weights[weights > 0]).tocsr()
        sizes, shared = np.asarray(weighed.sum(axis=1)).ravel(), (weighed[:students] @ rare[others].T).tocoo()
        seconds = shared.col + others.start
        kept = (seconds > shared.row) & (shared.data >= 4)
        for first, second, weight in zip(
            shared.row[kept].tolist(), seconds[kept].tolist(), shared.data[kept].tolist(), strict=True
        ):
            yield first, second, round(weight), weight / min(sizes[first], sizes[second])


def _same_wrong_values(works: Sequence[Work]) -> Iterator[tuple[int, int, str]]:
    holders = defaultdict(list)
    for number, work in enumerate(works):
        for value in work.wrong_values:
            holders[value].append(number)
    for value, numbers in holders.items():
        if len(numbers) <= _MOST_WITH_A_RARE_VALUE:
            yield from ((first, second, value) for first, second in combinations(numbers, 2))
