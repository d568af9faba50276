import numpy as np
from matplotlib.figure import Figure
from matplotlib.path import Path

from riskgrader.runner.child.bars import remember_bars


def limits_of_some_charts():
    histogram, bars, pie = Figure().subplots(3)
    histogram.hist(np.random.default_rng(0).normal(size=500), bins=40)
    bars.barh([1, 2, 5], [-0.3, 0.1, 7.7], left=0.25)
    pie.pie([1, 2])
    return [(axes.dataLim.bounds, axes.axis()) for axes in (histogram, bars, pie)]


def test_a_remembered_outline_gives_the_same_limits_to_the_last_bit(monkeypatch):
    fresh = limits_of_some_charts()
    monkeypatch.setattr(Path, "iter_bezier", Path.iter_bezier)
    remember_bars()
    assert limits_of_some_charts() == fresh
