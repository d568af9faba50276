import csv
import re
import unicodedata
from html import unescape
from types import SimpleNamespace

import pytest

from riskgrader.cohort.handins import find_handins
from riskgrader.cohort.resemblance import write_similarity
from riskgrader.cohort.roster import Roster
from riskgrader.courses.builtin import COURSE
from riskgrader.model.results import Finding, Person, Result, TaskResult
from riskgrader.runner.documents import read_document
from riskgrader.similarity.pairs import compare
from riskgrader.similarity.traces import Work, word_traces
from tests.support import ROOT, assignment_from, grade_class, results_in, write_files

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


class GradedClass:
    """What `write_similarity` needs of a store, with no grading. Each student has code, and perhaps tasks."""

    def __init__(self, folder, code, tasks=None):
        write_files(folder / "work", {f"{student}.py": text for student, text in code.items()})
        self.handin = {each.student: each for each in find_handins(folder / "work", folder / "out", "week10")}.get
        self.folder, self.assignment, self.tasks, self.published = folder, assignment_from("week10"), tasks or {}, {}
        self.attempts, self.roster, self.members = list(code), Roster([]), {student: [] for student in code}
        self.records = SimpleNamespace(
            published=lambda: self.published, note_published=self.published.update, graded_so_far=lambda: 0
        )

    def setting(self, name):
        return None

    def current(self, student):
        return SimpleNamespace(id=student)

    def found(self, attempt):
        return Result(assignment="week10", student=attempt.id, max_score=100, tasks=self.tasks.get(attempt.id, []))

    def write(self, name, content):
        (self.folder / name).write_text(content, "utf-8")

    def enrol(self, groups):
        self.roster = Roster([Person(name=student, group=group) for student, group in groups.items()])
        self.members = {student: [list(groups).index(student)] for student in self.attempts}

    def pairs(self):
        write_similarity(self)
        rows = csv.DictReader((self.folder / "similarity.csv").read_text("utf-8").splitlines())
        return {(row["student"], row["resembles"]) for row in rows}

    def page(self):
        write_similarity(self)
        return (self.folder / "similarity.html").read_text("utf-8")


def wrong(mistake="", message="For 2020-03-16 you have 0.0777, where 0.0312 is expected."):
    return TaskResult(
        id="10.4",
        title="Historical simulation",
        status="failed",
        automatic_score=0,
        automatic_max=10,
        findings=[Finding(kind="other", message=message, mistake=mistake)],
        wrong_values=["digest"],
        unnamed_values="" if mistake else "digest",
    )


def steps(prefix, count):
    """Statements that nobody has who uses another prefix."""
    return "".join(f"x = np.{prefix}{n}(y.{prefix}a{n}(), z.{prefix}b{n}(), w.{prefix}c{n}())\n" for n in range(count))


@pytest.mark.parametrize(("holders", "pairs"), [(2, 1), (9, 0)])
def test_the_same_unexplained_values_count_if_they_are_rare(tmp_path, holders, pairs):
    code = {f"s{number}": "x = 1" for number in range(holders)}
    assert len(GradedClass(tmp_path, code, {student: [wrong()] for student in code}).pairs()) == pairs


def test_a_catalogued_slip_is_no_evidence(tmp_path):
    code = {student: steps("both", 8) + steps(student, 32) for student in "ab"}
    assert not GradedClass(tmp_path, code, {student: [wrong("window-includes-today")] for student in code}).pairs()


def test_values_that_a_known_mistake_gave_to_anyone_are_no_evidence(tmp_path):
    tasks = {"a": [wrong()], "b": [wrong()], "c": [wrong("window-includes-today")]}
    assert not GradedClass(tmp_path, dict.fromkeys(tasks, "x = 1"), tasks).pairs()


def test_teammates_are_not_listed_but_one_who_copies_from_them_is(tmp_path):
    graded = GradedClass(tmp_path, dict.fromkeys("abc", ORIGINAL))
    graded.enrol(dict.fromkeys("abc", ""))
    assert len(graded.pairs()) == 3
    graded.enrol({"a": "Team 1", "b": "Team 1", "c": "Team 2"})
    assert graded.pairs() == {("a", "c"), ("b", "c")}
    assert "Pairs of teammates left out: 1." in graded.page()


def test_a_seminar_group_is_not_a_team(tmp_path):
    graded = GradedClass(tmp_path, dict.fromkeys("ab", ORIGINAL))
    graded.enrol(dict.fromkeys("abcdefghijklmno", "Tuesday"))
    assert graded.pairs() == {("a", "b")}


def test_stock_lines_list_nobody_in_a_small_class():
    stock = steps("stock", 12)
    students = [script(name, stock + steps(name, 20)) for name in "ab"]
    kits = script("kit", stock + steps("kit", 20))
    assert not compare([*students, kits], students=2, kits_own=1, material=[]).pairs


def test_a_disguised_copy_of_the_kits_solution_is_listed():
    assert compare([script("a", disguised(ORIGINAL)), script("kit", ORIGINAL)], 1, 1, []).pairs


def test_a_ring_is_one_group_with_a_row_for_each_pair(tmp_path):
    code = {"a": ORIGINAL, "b": disguised(ORIGINAL), "c": ORIGINAL, "d": steps("d", 30), "e": steps("d", 30)}
    graded = GradedClass(tmp_path, code)
    assert graded.pairs() == {("a", "b"), ("a", "c"), ("b", "c"), ("d", "e")}
    assert sorted(re.findall(r"<h2>\d+\. (.*?)</h2>", graded.page())) == ["a, b and c", "d and e"]
    assert graded.published["similar groups"] == "2"


def test_copies_of_the_kits_examples_are_one_group_and_each_names_its_closest_file(tmp_path):
    files = sorted((ROOT / "examples" / "week10").iterdir())
    graded = GradedClass(tmp_path, {file.stem: read_document(file.name, file.read_bytes()).code for file in files})
    assert graded.pairs() == {(file.stem, f"riskgrader: examples/week10/{file.name}") for file in files}
    assert graded.published["similar groups"] == "1"


def test_the_page_shows_the_wrong_values_that_it_claims(tmp_path):
    task = wrong(message="You have 0.0777 in <b>VaR</b>.")
    page = GradedClass(tmp_path, dict.fromkeys("ab", "x = 1"), {"a": [task], "b": [task]}).page()
    assert page.count("You have 0.0777 in &lt;b&gt;VaR") == 2


def test_the_page_shows_shared_code_however_far_down_it_is_and_names_no_option(tmp_path):
    page = GradedClass(tmp_path, {"a": "pass\n" * 1600 + steps("both", 9), "b": steps("both", 9)}).page()
    assert len(re.findall(r'class="shared">.*?np\.both8', unescape(page))) == 2
    assert "--material" not in page


@pytest.mark.sampled(one_in=2)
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
