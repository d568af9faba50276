"""The short cuts that save time give what the long way gives."""

import pickle
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest

from riskgrader.authoring.drawing import drawn_by
from riskgrader.authoring.earlier import forms_of
from riskgrader.checks.week10.shared.backtests import Violations
from riskgrader.checks.week10.shared.forecast_checks import QUANTILE, RECURSION
from riskgrader.checks.week10.shared.forecasts import Ewma, Historical
from riskgrader.checks.week10.shared.garch_forecasts import Garch
from riskgrader.checks.week10.task4_historical import HS
from riskgrader.checks.week10.task5_ewma import EWMA
from riskgrader.checks.week10.task6_garch import GARCH
from riskgrader.exercises.simulate import sample_returns
from riskgrader.grading.quiet import quietly
from riskgrader.marking.general_slips import Alteration
from riskgrader.marking.recipes import Evidence, slips_of
from riskgrader.marking.shapes import Cell
from riskgrader.marking.sieve import Sieve
from riskgrader.marking.tolerance import Tolerance, most_rounding
from riskgrader.marking.variants import Variants, values_of
from riskgrader.model.market import Market, clean_csv
from riskgrader.runner.child import encode
from riskgrader.runner.plain import Column, decode
from riskgrader.worked.room import RANDOM, Room, random_state, seeded_state

MARKET = Market(sample_returns().iloc[:1900, :3])
SAMPLE = {"source": MARKET, "ticker": "AAPL", "rows": (-1800, None), "p": 0.01, "first_day": 1000}


@pytest.mark.parametrize(
    ("base", "answer", "field"),
    [
        (Historical(window=1000, **SAMPLE), HS, QUANTILE),
        (Ewma(lambda_=0.94, **SAMPLE), EWMA, RECURSION),
        (Garch(**SAMPLE), GARCH, RECURSION),
    ],
    ids=["HS", "EWMA", "GARCH"],
)
def test_the_sieve_lets_a_variant_through_for_its_own_series_rounded_or_not(base, answer, field):
    variants, slips = Variants(base), slips_of(answer.mistakes, base)
    tried = 0
    with quietly():
        for together in [*combinations(slips, 1), *list(combinations(slips, 2))[::7]]:
            if not ((variant := variants.made_by(together)) and (series := values_of(variant.recipe()).get("var"))):
                continue
            for got in (series, series.holding(series.values.round(4))):
                assert Sieve([field], Evidence({"var": got}, [base])).lets_through(variant), together
                tried += 1
    assert tried > 100


def test_a_number_is_looked_up_as_far_as_any_rounding_is_accepted():
    exact, generator = Tolerance(), np.random.default_rng(0)
    wanted = (generator.normal(size=2000) * 10.0 ** generator.integers(-4, 3, 2000)).tolist()
    pairs = [(round(want, decimals), want) for want in wanted for decimals in range(5)]
    accepted = [(got, want) for got, want in pairs if exact.accepts(got, want)]
    assert accepted and all(abs(got - want) <= most_rounding(got) + exact.reach(got) for got, want in accepted)


def test_swapped_securities_are_swapped_in_the_file_too():
    swapped = MARKET.swapping("AAPL", "GE")
    assert swapped.frame["GE"].equals(MARKET.frame["AAPL"])
    assert swapped.clean == clean_csv(swapped.frame)


def test_a_histogram_in_outline_has_the_same_marks_as_one_in_bars():
    shapes = []

    def draw():
        plt.hist(MARKET.frame["GE"], bins=60, color="grey", label="returns")
        shapes.append(len(plt.gca().patches))
        plt.axvline(plt.xlim()[0])
        plt.axhline(plt.ylim()[1])

    bars, outline = ([(mark.kind, *mark.values) for mark in drawn_by(draw, uses_bars)] for uses_bars in (True, False))
    assert shapes == [60, 1]
    assert [kind for kind, *_ in bars] == ["sample", "level", "level"]
    assert [pytest.approx(mark) for mark in bars] == outline


def test_a_solution_that_draws_random_numbers_leaves_the_generators_as_they_were(tmp_path):
    room, before = Room(tmp_path), pickle.dumps(random_state())
    with room.entered(MARKET):
        for seed in (1, 2):
            room.furnish({RANDOM: seeded_state(seed)})
            assert np.random.random() == np.random.RandomState(seed).random()
    assert pickle.dumps(random_state()) == before


def test_rebuilt_values_are_shared_only_if_their_days_are_the_same_too():
    right, column = MARKET.frame["GE"], MARKET.returns("C")
    equal, later = Column(column.values.copy(), column.dates.copy()), Column(column.values, column.dates + 7)
    first, second, third = (forms_of(right, {Cell(is_a_series=True): each}) for each in (column, equal, later))
    assert first is second and np.array_equal(first[0].fresh(), column.values)
    assert third[-1].fresh().index[0] == later.dates[0]


def test_a_general_slip_on_a_count_still_needs_a_replay():
    count = Violations(forecast=Historical(window=1000, **SAMPLE))
    assert Alteration("violations", factor=100)(count).is_from_counts


def test_a_tables_dates_are_read_once_and_are_not_lent_to_its_rows_in_another_order(monkeypatch):
    table, read = MARKET.frame.set_axis(MARKET.frame.index.strftime("%Y-%m-%d")), []
    monkeypatch.setattr(encode, "_dates", lambda index, dates=encode._dates: read.append(index) or dates(index))
    forwards, backwards = decode(encode.Encoder().encode([table, table.iloc[::-1]]))
    assert len(read) == 2
    assert np.array_equal(forwards["GE"].dates, MARKET.dates)
    assert np.array_equal(backwards["GE"].dates, MARKET.dates[::-1])
