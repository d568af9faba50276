"""Which written answers are alike, so that they can be marked one after another and compared."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer


class Likeness:
    """From 0 to 1."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._rows = {student: row for row, student in enumerate(texts)}
        counter = HashingVectorizer(ngram_range=(1, 2), alternate_sign=False, norm=None, n_features=2**16)
        counts = counter.transform(list(texts.values()) or [""])
        self._vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts).tocsr()

    def to(self, student: str | None) -> dict[str, float]:
        if student not in self._rows:
            return dict.fromkeys(self._rows, 0.0)
        likeness = self._vectors @ self._vectors[self._rows[student]].toarray().ravel()
        return dict(zip(self._rows, likeness.tolist(), strict=False))

    def pairs(self, students: Sequence[str], least: float) -> list[tuple[str, str]]:
        """The likest first."""
        vectors = self._vectors[[self._rows[student] for student in students]]
        likeness = np.triu((vectors @ vectors.T).toarray(), 1)
        found = sorted(np.argwhere(likeness >= least), key=lambda pair: -likeness[*pair])
        return [(students[first], students[second]) for first, second in found]
