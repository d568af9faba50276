import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskgrader.common.errors import UsageError
from riskgrader.exercises.returns_file import parse_returns
from tests.support import RIGHT, SIMULATED

WHOLE = pd.read_csv(SIMULATED, index_col="date", parse_dates=True)
FRAME, NEEDED = WHOLE.iloc[:300], {"MCD": 250, "JPM": 250}
CLEAN = FRAME.to_csv()
SAVED = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "other letter case": FRAME.rename(columns=str.lower).rename_axis("Date").to_csv(),
    "day first": FRAME.to_csv(date_format="%d/%m/%Y"),
    "month first": FRAME.to_csv(date_format="%m/%d/%y"),
    "times": FRAME.to_csv(date_format="%Y-%m-%d 00:00:00-05:00"),
    "a title and empty rows": "Daily returns,,\n\n" + CLEAN.replace("\n", "\n,,,,,,,,\n", 3) + "\n\n",
    "newest first": FRAME.iloc[::-1].to_csv(),
    "an unnamed index": FRAME.reset_index().to_csv(),
    "unnamed dates": FRAME.rename_axis(None).to_csv(),
}
UNUSABLE = {
    "prices": np.exp(FRAME.cumsum()).to_csv(),
    "percent": (100 * FRAME).to_csv(),
    "JPM is missing": FRAME.drop(columns="JPM").to_csv(),
    "duplicate dates": pd.concat([FRAME, FRAME.tail(1)]).to_csv(),
    "too few rows": FRAME.head(100).to_csv(),
    "line 301 has 3 fields": CLEAN[: CLEAN.rindex("\n", 0, -1) + 28],
    "empty": "",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_saved_file_gives_the_clean_one(text):
    market = parse_returns(text.encode(), NEEDED)
    assert market.clean == parse_returns(CLEAN.encode(), NEEDED).clean
    assert parse_returns((market.files_as_saved or market.files)["Returns.csv"], NEEDED).clean == market.clean


def test_leading_gaps_in_one_ticker_leave_the_others_whole():
    market = parse_returns(FRAME.assign(GE=FRAME["GE"].iloc[40:]).to_csv().encode(), NEEDED)
    assert (len(market.returns("GE")), len(market.returns("MCD"))) == (260, 300)


@pytest.mark.parametrize(("cause", "text"), UNUSABLE.items(), ids=UNUSABLE)
def test_unusable_data_is_refused_by_its_cause(cause, text):
    with pytest.raises(UsageError, match=cause):
        parse_returns(text.encode(), NEEDED)


@given(st.binary(max_size=40), st.integers(0, 300), st.booleans())
def test_any_damage_gives_returns_or_a_clear_error(junk, at, cut):
    content = FRAME.head(20).to_csv().encode()
    try:
        assert len(parse_returns(content[:at] + junk + (b"" if cut else content[at:]), {"MCD": 5}).returns("MCD")) >= 5
    except UsageError as error:
        assert str(error)


def test_code_for_the_clean_file_and_code_for_the_saved_one_both_work(grade, tmp_path):
    saved = (
        WHOLE.iloc[::-1]
        .rename(columns=str.lower)
        .rename_axis("Date")
        .to_csv(sep=";", decimal=",", date_format="%d.%m.%Y")
    )
    (data := tmp_path / "Returns.csv").write_text(f"Log returns\n{saved}")
    reading = 'sep=";", decimal=",", skiprows=1, index_col="Date", parse_dates=True, dayfirst=True).iloc[::-1]'
    as_saved = RIGHT.edited(("10.2", 'parse_dates=["date"]).set_index("date")', reading), ("10.2", "MCD", "mcd"))
    for solution in (RIGHT, as_saved):
        result, _ = grade(solution, data=data)
        assert (result.score, result.attention) == (14, [])
