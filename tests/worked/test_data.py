import io
import re

import numpy as np
import pandas as pd
import pytest

from riskgrader.common.errors import UsageError
from riskgrader.datafiles import Files, data_of

GENERATOR = np.random.default_rng(0)
MID = 50 * np.exp(GENERATOR.normal(0, 0.01, 300).cumsum())
QUOTES = pd.DataFrame(
    {"bid": MID * 0.999, "ask": MID * GENERATOR.uniform(1.0005, 1.002, 300)},
    pd.bdate_range("2024-01-01", periods=300, name="date"),
).round(4)
LIMITS = GENERATOR.uniform(100, 900, 80).round(2)
LOANS = pd.DataFrame({"limit": LIMITS, "drawn": (LIMITS * GENERATOR.uniform(0.7, 1, 80)).round(2)})


def replayed(text):
    files = Files.read({"a.csv": text.encode()})
    return data_of(lambda: files).other(files, 1).tables["a.csv"].numbers


@pytest.mark.parametrize("text", [QUOTES[["ask", "bid"]].to_csv(), LOANS.to_csv(index=False)], ids=["quotes", "loans"])
def test_a_replay_changes_the_numbers_and_keeps_one_column_above_the_other(text):
    before, after = Files.read({"a.csv": text.encode()}).tables["a.csv"].numbers, replayed(text)
    assert (after != before).to_numpy().mean() > 0.9
    assert (after.iloc[:, 0] >= after.iloc[:, 1]).all()


def test_a_replay_writes_its_numbers_both_cleanly_and_as_the_file_was_saved():
    files = Files.read({"a.csv": QUOTES.to_csv(sep=";", decimal=",", date_format="%d/%m/%Y").encode()})
    data = data_of(lambda: files)
    other = data.shocked(data.other(files, 1), np.datetime64("2024-09-02"), True)
    clean = pd.read_csv(io.BytesIO(other.files["a.csv"]), index_col=0, parse_dates=True)
    as_saved = pd.read_csv(io.BytesIO(other.files_as_saved["a.csv"]), sep=";", decimal=",", index_col=0)
    assert clean.index.equals(QUOTES.index) and as_saved.index[1] == "02/01/2024"
    assert np.array_equal(clean, as_saved) and np.array_equal(clean, clean.round(4))
    assert np.allclose(clean, other.frame, 0, 5.1e-5) and not np.allclose(clean, QUOTES)


HEADER, *DAYS = QUOTES.to_csv().splitlines()
HALTED = ",".join([*DAYS[50].split(",")[:2], "halted"])


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ([HEADER, ",USD,USD", *DAYS], {"skiprows": [1]}),
        (["Price,bid,ask", "Ticker,ALDQ,ALDQ", "Date,,", *DAYS], {"skiprows": [1, 2]}),
        ([HEADER, *DAYS, "Total,1000,2000"], {"nrows": 300}),
        ([HEADER, *DAYS[:50], HALTED, *DAYS[51:]], {"na_values": "halted"}),
        (QUOTES.map("${:.4f}".format).to_csv().splitlines(), {"converters": dict.fromkeys((1, 2), lambda c: c[1:])}),
        (QUOTES.map("{:.4f}%".format).to_csv().splitlines(), {"converters": dict.fromkeys((1, 2), lambda c: c[:-1])}),
    ],
    ids=["units", "tickers", "totals", "a word", "dollars", "percent"],
)
def test_words_and_units_stay_in_a_replay_and_do_not_stop_its_numbers_changing(lines, options):
    files = Files.read({"a.csv": "\n".join(lines).encode()})
    content = data_of(lambda: files).other(files, 1).files["a.csv"]
    read = pd.read_csv(io.BytesIO(content), index_col=0, parse_dates=True, **options).astype(float)
    assert files.frame.index.equals(QUOTES.index) and read.index.equals(QUOTES.index)
    assert np.allclose(read["bid"], replayed(QUOTES.to_csv()).iloc[:, 0], 0, 5.1e-5)
    assert (read["ask"] != QUOTES["ask"]).mean() > 0.9
    assert re.sub(r"[\d.]", "", content.decode()).split() == re.sub(r"[\d.]", "", "\n".join(lines)).split()


def test_a_replay_leaves_a_table_of_constants_alone():
    assert replayed("name,share\nA,0.6\nB,0.4\n").squeeze().tolist() == [0.6, 0.4]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + QUOTES.to_csv(lineterminator="\r\n"),
        QUOTES.to_csv(sep=";", decimal=",", date_format="%d/%m/%Y"),
        QUOTES.to_csv(sep="\t") + "\n\n",
    ],
    ids=["byte-order mark", "continental", "tabs"],
)
def test_a_saved_file_gives_the_clean_numbers(saved):
    frame = Files.read({"a.csv": saved.encode()}).frame
    assert frame.index.equals(QUOTES.index) and np.array_equal(frame, QUOTES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("name,share\né,1\n".encode("cp1252"), "not UTF-8"), (b"a,b\n", "0 rows"), (b"a,b\n1,2\n3,4\n5\n", "line 4")],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(content, cause):
    with pytest.raises(UsageError, match=f"a.csv cannot be used: .*{cause}"):
        Files.read({"a.csv": content})
