"""Whether two things that are drawn show the same data, however each is drawn."""

from collections.abc import Iterable

import numpy as np

from riskgrader.runner.marks import Mark
from riskgrader.runner.plain import Column, Floats
from riskgrader.runner.remembering import remembered_for_the_submission

FEWEST_DAYS = 240  # A figure may zoom in, as far as a year.
_RELATIVE = 2e-3  # Wide enough for a quantile typed as 2.33; the next series over is far further away.
_NOISE = 0.05  # For what is simulated.
_ANCHOR_DAYS = 8
_LEVELS = np.linspace(0.05, 0.95, 19)
_UNITS_OF_X = (1, 100, 0.01)


@remembered_for_the_submission  # Each part of a figure asks about all the others too.
def shows(drawn: Mark, wanted: Mark, factor: float, is_simulated: bool) -> bool:
    """Whether `drawn` is `wanted`, multiplied by the factor."""
    want = factor * wanted.values
    if wanted.kind == "level":
        allowed = (_NOISE if is_simulated else _RELATIVE) * abs(want[0])
        is_a_few_marks = drawn.kind == "level" or (drawn.kind == "points" and len(drawn.values) <= 3)
        return is_a_few_marks and bool((np.abs(np.r_[drawn.values, drawn.places] - want[0]) <= allowed).any())
    if wanted.kind in ("sample", "histogram"):
        return _is_distributed_alike(drawn, wanted, factor, _NOISE if is_simulated else 0)
    if drawn.kind in ("level", "sample"):
        return False
    if _has_the_same_values(drawn.values, want) or draws([drawn.values], Column(want), [1]):
        return True
    if _are_quantiles(wanted) and factor == 1:  # Either axis may have the data, and it may be standardised.
        return any(
            _has_the_same_values(_standardised(each), _standardised(want)) for each in (drawn.values, drawn.places)
        )
    if is_simulated and _is_spread_alike(drawn.values, want):
        return True
    return any(_is_on_the_curve(drawn, unit * wanted.places, want, is_simulated) for unit in _UNITS_OF_X)


def draws(lines: Iterable[Floats], series: Column, factors: Iterable[float]) -> bool:
    """Whether one of the lines is a stretch of the series, multiplied by one of the factors."""
    wanted = series.values[np.isfinite(series.values)]
    drawn = [line[np.isfinite(line)] for line in lines]
    if len(wanted) < FEWEST_DAYS:
        return False
    steps = [(line, _rounded_to(line)) for line in drawn if len(line) >= FEWEST_DAYS]
    size = float(np.abs(wanted).mean())
    scaled = ((factor * wanted, abs(factor) * size) for factor in factors)
    # A line may be of rounded values, if rounding leaves it looking the same.
    return any(
        _overlaps(line, series, min(0.51 * step, 0.05 * size) + 1e-4 * size)
        for series, size in scaled
        for line, step in steps
    )


def _rounded_to(line: Floats) -> float:
    """The last decimal place, or 0."""
    steps = (10.0**-places for places in range(2, 9) if all(_is_rounded(part, places) for part in (line[-3:], line)))
    return next(steps, 0)


def _overlaps(line: Floats, series: Floats, rounding: float) -> bool:
    # The line may start before the series does, so it is its last days that are looked for.
    ends = np.arange(_ANCHOR_DAYS, len(series) + 1)
    for back in range(1, _ANCHOR_DAYS + 1):
        ends = ends[np.abs(series[ends - back] - line[-back]) <= rounding + _RELATIVE * abs(line[-back])]
        if not len(ends):
            return False
    for end in ends[::-1]:
        shared = min(end, len(line))
        if shared >= FEWEST_DAYS and np.allclose(line[-shared:], series[end - shared : end], _RELATIVE, rounding):
            return True
    return False


def _is_rounded(values: Floats, places: int) -> bool:
    return bool((np.abs(values - values.round(places)) <= 1e-13).all())


def _has_the_same_values(drawn: Floats, wanted: Floats) -> bool:
    """In any order, as bars may be. A matrix may be drawn without the half that repeats."""
    for mine, theirs in ((np.sort(drawn), np.sort(wanted)), (np.unique(drawn.round(9)), np.unique(wanted.round(9)))):
        if len(mine) == len(theirs) and np.allclose(mine, theirs, _RELATIVE, _RELATIVE * np.abs(theirs).mean()):
            return True
    return False


def _are_quantiles(mark: Mark) -> bool:
    """As on a QQ plot."""
    is_rising = bool((np.diff(mark.values) >= 0).all() and (np.diff(mark.places) >= 0).all())
    return mark.kind == "points" and len(mark.values) >= FEWEST_DAYS and is_rising


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))


def is_straight(mark: Mark) -> bool:
    """Whether it is a straight line."""
    if mark.kind != "curve" or not np.ptp(mark.places):
        return False
    ends = [mark.places.argmin(), mark.places.argmax()]
    return bool(np.allclose(np.interp(mark.places, mark.places[ends], mark.values[ends]), mark.values, 1e-9, 1e-12))


def _is_spread_alike(drawn: Floats, wanted: Floats) -> bool:
    mine, theirs = (np.percentile(values, [10, 50, 90]) for values in (drawn, wanted))
    return bool(np.abs(mine - theirs).max() <= 4 * _NOISE * (theirs[2] - theirs[0]))


def _is_on_the_curve(drawn: Mark, places: Floats, values: Floats, is_simulated: bool) -> bool:
    """The student's grid may be another, but must cover most of the curve."""
    if len(values) < 2:
        return False
    # A curve that bends back, as a frontier does, is a function of its other axis.
    pairs = ((drawn.places, drawn.values, places, values), (drawn.values, drawn.places, values, places))
    for my_x, my_y, x, y in pairs:
        order = np.argsort(x)
        if not ((np.diff(x) > 0).all() or (np.diff(x) < 0).all()):
            continue
        x, y = x[order], y[order]
        inside = (my_x >= x[0] - 1e-9) & (my_x <= x[-1] + 1e-9)
        if inside.sum() < 2 or np.ptp(my_x[inside]) < 0.4 * np.ptp(x):
            continue
        is_between_points = not np.isin(my_x[inside].round(9), x.round(9)).all()
        bend = np.abs(np.diff(y, 2)).max() / 4 if len(y) > 2 and is_between_points else 0
        allowed = (_NOISE if is_simulated else _RELATIVE) * np.ptp(y) + min(bend, 0.05 * np.ptp(y))
        if np.abs(np.interp(my_x[inside], x, y) - my_y[inside]).max() <= allowed:
            return True
    return False


def _is_distributed_alike(drawn: Mark, wanted: Mark, factor: float, noise: float) -> bool:
    if drawn.kind not in ("sample", "histogram"):
        return False
    (my_x, my_share), (x, share) = _cumulative(drawn, 1), _cumulative(wanted, factor)
    if drawn.kind == wanted.kind == "sample" and _have_the_same_quantiles(my_x, x, noise):
        return True
    if drawn.kind == "sample" and wanted.kind == "histogram":
        (my_x, my_share), (x, share) = (x, share), (my_x, my_share)
    theirs = np.interp(my_x, x, share)
    if theirs[-1] - theirs[0] < 0.8:  # Its bins may leave out the far tails, but no more.
        return False
    is_coarse = drawn.kind == wanted.kind == "histogram"
    allowed = max(noise, 0.006) + (np.diff(share).max() / 3 if is_coarse else 1.5 / len(x))
    return bool(np.abs((theirs - theirs[0]) / (theirs[-1] - theirs[0]) - my_share).max() <= allowed)


def _have_the_same_quantiles(mine: Floats, theirs: Floats, noise: float) -> bool:
    """Of two sorted samples. This holds where many values are equal, as losses of zero are."""
    first, second = (np.interp(_LEVELS * (len(each) - 1), np.arange(len(each)), each) for each in (mine, theirs))
    return bool(np.abs(first - second).max() <= max(noise, _RELATIVE) * np.ptp(second))


def _cumulative(mark: Mark, factor: float) -> tuple[Floats, Floats]:
    """Values, and the share of the data that lies below each."""
    if mark.kind == "sample":
        return np.sort(factor * mark.values), np.linspace(0, 1, len(mark.values))
    width = mark.places[1] - mark.places[0]
    edges = factor * np.r_[mark.places - width / 2, mark.places[-1] + width / 2]
    shares = np.r_[0, np.cumsum(mark.values)] / mark.values.sum()
    return (edges, shares) if factor > 0 else (edges[::-1], 1 - shares[::-1])
