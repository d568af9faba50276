import csv
import re
import unicodedata

import pytest

from riskgrader.builtin import COURSE
from riskgrader.runner.documents import read_document
from riskgrader.similarity.pairs import compare
from riskgrader.similarity.traces import Work, word_traces
from tests.support import ROOT, grade_class, results_in, write_files

FILES = sorted((ROOT / "tests" / "submissions" / "unseen" / "week10").iterdir())
OTHERS = [Work(file.name, read_document(file.name, file.read_bytes())) for file in FILES]
ORIGINAL = (ROOT / "tests" / "submissions" / "own-names" / "week10" / "b01.py").read_text("utf-8")
SAMPLE = 'import pandas as pd\ny = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)["MCD"].tail(5000)\n'


def script(label, code):
    return Work(label, read_document("work.py", code.encode()))


def listed(works, material=()):
    return [{works[p.first].label, works[p.second].label} for p in compare(works, len(works), 0, material).pairs]


def disguised(code):
    """Renamed, with other comments, idle lines, and its functions in the opposite order."""
    for number, name in enumerate({*re.findall(r"(?m)^\s*(?:def )?([a-z]\w{3,}) ?[=(]", code)} - {"print", "return"}):
        code = re.sub(rf"(?<![.\w]){name}\b(?!=)", f"thing{number}", code)
    parts = re.split(r"(?m)^(?=def )", re.sub(r"(?m)^\s*#.*", "", code))
    return "\nunused = [0, 1]  # My own.\n".join([parts[0], *reversed(parts[1:])])


def test_a_disguised_copy_is_the_only_pair():
    assert listed([*OTHERS, script("a", ORIGINAL), script("b", disguised(ORIGINAL))]) == [{"a", "b"}]


def test_named_material_and_what_much_of_the_class_shares_are_discounted():
    assert not listed([*OTHERS, script("a", ORIGINAL), script("b", ORIGINAL)], [script("notes", ORIGINAL)])
    assert not listed([*OTHERS, *(script(f"s{number}", ORIGINAL) for number in range(15))])


@pytest.mark.parametrize(("holders", "is_unnamed", "pairs"), [(2, True, 1), (2, False, 0), (9, True, 0)])
def test_the_same_wrong_values_count_if_they_are_rare_and_unexplained(holders, is_unnamed, pairs):
    works = [Work(f"s{n}", None, {}, {"v": "10.4"}, frozenset(["v"] * is_unnamed)) for n in range(holders)]
    assert len(listed([*OTHERS, *works])) == pairs


def test_grade_compares_with_classmates_earlier_years_and_the_kit_and_changes_no_mark(tmp_path):
    answer = next(task.written.model_answer for task in COURSE.weeks["week10"]().tasks() if task.id == "10.ex7")
    files = {
        "class/=odd1.py": SAMPLE + 'VaR = {"HS": 0.0123 - y.rolling(1000).quantile(0.01).shift(1)}',
        "class/odd2.py": SAMPLE + "q = y.shift(1).rolling(1000).quantile(0.01)\nVaR = dict(HS=-(q - 0.0123))",
        "class/reference.py": (ROOT / "reference" / "var.py").read_text("utf-8"),
        "class/model.py": f"{SAMPLE}# Answer 10.ex7: <b>So</b> {answer}",
        "class/again.py": FILES[1].read_text("utf-8").replace("0.94", "0.95"),
        "last/senior.py": FILES[1].read_text("utf-8"),
    }
    out = write_files(tmp_path, files) / "out"
    grade_class(tmp_path / "class", out, "--against", tmp_path / "last")
    rows = list(csv.DictReader((out / "similarity.csv").open(encoding="utf-8")))
    assert {(row["student"], row["resembles"]) for row in rows} == {
        ("'=odd1", "odd2"),
        ("reference", "riskgrader: reference/var.py"),
        ("model", "riskgrader: model answers"),
        ("again", "earlier work: last/senior"),
    }
    page = (out / "similarity.html").read_text("utf-8")
    assert 'class="shared"' in page and "<mark>" in page and "&lt;b&gt;So" in page
    assert not any(re.search("resembl|similar|alike", p.read_text("utf-8")) for p in (out / "feedback").glob("[!a]*"))
    assert not any(result["review"] or result["attention"] for result in results_in(out).values() if result["score"])


def test_accents_are_the_same_however_they_are_encoded():
    words = "la volatilité est très élevée après un choc"
    assert word_traces(unicodedata.normalize("NFD", words)).keys() == word_traces(words).keys()
