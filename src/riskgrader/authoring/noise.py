"""Measures how a simulated answer varies with its seed."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from riskgrader.authoring.computing import Computation, by_cell
from riskgrader.authoring.sources import SEED
from riskgrader.marking.fields import Values
from riskgrader.marking.simulated import WITHIN_NOISE
from riskgrader.marking.tolerance import Tolerance, are_equal
from riskgrader.runner.plain import Column


@dataclass(frozen=True)
class Noise:
    mean: float
    deviation: float

    @property
    def is_proportional(self) -> bool:
        return abs(self.mean) > WITHIN_NOISE * self.deviation

    @property
    def tolerance(self) -> Tolerance:
        band = WITHIN_NOISE * self.deviation
        return Tolerance(rel=band / abs(self.mean)) if self.is_proportional else Tolerance(abs=band)


@lru_cache(maxsize=256)
def noise_of(reference: Computation, seeds: int) -> dict[str, Noise | None]:
    """For each value that varies. It is None for a series, whose draws cannot be compared one by one."""
    first, second = (reference.changed({SEED: seed}).values() for seed in (1, 2))
    series = [key for key, value in first.items() if isinstance(value, Column)]
    noises: dict[str, Noise | None] = {key: None for key in series if not are_equal(first[key], second.get(key))}
    if len(series) < len(first):
        runs = [reference.changed({SEED: seed}).values() for seed in range(1, seeds + 1)]
        for key in first.keys() - series:
            values = np.array([run.get(key, np.nan) for run in runs])
            if np.nanmax(values) > np.nanmin(values):
                noises[key] = Noise(float(np.nanmean(values)), float(np.nanstd(values, ddof=1)))
    return noises


@dataclass(frozen=True)
class Centred:
    """Takes the luck of one seed out of a computation. It has the same draws as the reference, and so the same luck."""

    reference: Computation
    seeds: int

    def __call__(self, computation: Computation) -> Values:
        values, drawn = dict(replace(computation, view=by_cell).values()), self.reference.values()
        for key, noise in noise_of(self.reference, self.seeds).items():
            value, usual = values.get(key), drawn.get(key)
            if noise and isinstance(value, float) and isinstance(usual, float):
                values[key] = value * noise.mean / usual if noise.is_proportional else value + noise.mean - usual
        return values
