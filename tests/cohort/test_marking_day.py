import csv
import io
import re
import shutil
import subprocess
import zipfile

import pytest
from openpyxl import load_workbook

from riskgrader.cohort.export import export_class
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.gradebooks import fill_gradebook
from riskgrader.cohort.publishing import publish
from riskgrader.cohort.tables import parse_table
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Result
from tests.support import LEAKY, RIGHT, grade_class, results_in, run, zipped

ONE, TWO, THREE = "Student One_11", "=Student Two_12", "Student One_13"
WORKSHEET = (
    "\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\r\n"
    + "".join(f'Participant {number},Student,Submitted,,100.00,-,"kept, as it was"\r\n' for number in (11, 12, 13, 14))
)


def work(solution, words):
    return f"{solution.text()}\n# Answer 10.ex3: {words}\n"


def download(folder, files):
    (path := folder / "moodle.zip").write_bytes(
        zipped({f"{who}_assignsubmission_file/w.py": text for who, text in files.items()})
    )
    return path


FILES = {ONE: work(RIGHT, "The null."), TWO: work(LEAKY, "=1+1 <b>bold</b> \x1b[31m"), "Nobody_99": ""}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    grade_class(download(folder, FILES), folder / "out", "--jobs", 1)
    return folder / "out"


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def type_in(out, cells, sheet="10.ex3"):
    """`cells` maps a student to their mark, comment and check, as far as they are given."""
    book = load_workbook(out / "marking.xlsx")
    for row in book[sheet].iter_rows():
        for cell, value in zip(row[3:], cells.get(row[0].value, ()), strict=False):
            cell.value = value
    book.save(out / "marking.xlsx")


def override(out, *values):
    book = load_workbook(out / "marking.xlsx")
    for cell, value in zip(book["Overrides"][4], values, strict=False):
        cell.value = value
        cell.data_type = cell.data_type.replace("f", "s")  # The column is formatted as text.
    book.save(out / "marking.xlsx")


def fold(out):
    with open_store(out) as store:
        return {row.student: row.score for row in publish(store).rows}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.sampled(one_in=2)
def test_from_a_moodle_zip_to_the_gradebook(out, tmp_path):
    type_in(out, {ONE: (2.25, "Good\nand clear"), TWO: ("1,1", "Which null?")})
    override(out, TWO, "10.4", 3.3, "Appeal upheld")
    convert = [
        "soffice",
        f"-env:UserInstallation={(tmp_path / 'office').as_uri()}",
        "--headless",
        "--convert-to",
        "xlsx",
    ]
    subprocess.run([*convert, "--outdir", tmp_path, out / "marking.xlsx"], check=True, capture_output=True)
    shutil.move(tmp_path / "marking.xlsx", out / "marking.xlsx")

    late = FILES | {THREE: work(RIGHT, "Late."), ONE: work(RIGHT, "Another answer.")}
    assert "10.ex3 has changed" in grade_class(download(tmp_path, late), out, "--jobs", 1).stdout
    (worksheet := tmp_path / "worksheet.csv").write_bytes(WORKSHEET.encode())
    report = run("export", out, worksheet).stdout
    assert "Entered 1 marks" in report and "No single row matches Nobody_99" in report
    assert f"{ONE} has marks to review" in report and f"{THREE} has written answers still to mark" in report

    type_in(out, {ONE: (2.25, "Good\nand clear", None), THREE: (0.1,)})
    assert run("marks", out).returncode == run("export", out, worksheet).returncode == 0
    totals = {ONE: "16.25", TWO: "8.4", THREE: "14.1"}
    expected = WORKSHEET
    for total in totals.values():
        expected = expected.replace("Submitted,,", f"Submitted,{total},", 1)
    assert (out / "moodle-upload.csv").read_bytes() == expected.encode()
    rows = {row["student"].lstrip("'"): row for row in csv.DictReader((out / "grades.csv").open(encoding="utf-8"))}
    feedback = zipfile.ZipFile(out / "moodle-feedback.zip")
    for student, total in totals.items():
        assert (rows[student]["score"], rows[student]["standing"]) == (total, "final")
        assert results_in(out)[student]["score"] == float(total)
        assert f"<b>{total}</b>" in (out / "index.html").read_text("utf-8")
        ending = f"_{student.split('_')[-1]}_assignsubmission_file_/feedback.html"
        (page,) = (feedback.read(name).decode() for name in feedback.namelist() if name.endswith(ending))
        assert f">{total} of 100<" in page
    assert "Good\nand clear" in (out / "feedback" / f"{ONE}.html").read_text("utf-8")


def test_the_sheet_shows_the_rubric_and_keeps_students_text_as_text(out):
    book = load_workbook(out / "marking.xlsx")
    assert [cell.value for cell in book["10.ex3"]["A"][1:4]] == ["Question", "Rubric", "Model answer"]
    assert book["10.ex3"]["C7"].value.startswith("=1+1") and book["10.ex2"]["D7"].value == 0
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    assert 'VaR["HS"]: mean' in book["10.ex4"]["B7"].value
    assert not re.search(r"(?m)(^|,)\"?=", (out / "grades.csv").read_text("utf-8"))


def test_marks_survive_sorting_and_the_loss_of_the_workbook(out):
    type_in(out, {ONE: (3,), TWO: (1,)})
    book = load_workbook(out / "marking.xlsx")
    book["10.ex3"].move_range("A7:F7", rows=2)
    book.save(out / "marking.xlsx")
    assert fold(out) == {ONE: 17, TWO: 5, "Nobody_99": None}
    (out / "marking.xlsx").unlink()
    assert fold(out) == {ONE: 17, TWO: 5, "Nobody_99": None}


def test_an_older_copy_of_the_workbook_wipes_no_mark(out, graded):
    type_in(out, {ONE: (3,)})
    fold(out)
    shutil.copy(graded / "marking.xlsx", out)
    type_in(out, {TWO: (1,)})
    said = " ".join(run("marks", out).stdout.split())
    assert "Read 1 new" in said and f"are kept: 10.ex3 for {ONE}." in said
    assert fold(out) == {ONE: 17, TWO: 5, "Nobody_99": None}
    assert "No new mark was found" in run("marks", out).stdout


def test_a_workbook_brings_its_marks_to_another_folder_with_the_same_work(out, tmp_path):
    type_in(out, {ONE: (3, "Good")})
    override(out, TWO, 10.4, 10, "Agreed")
    before = fold(out)
    grade_class(download(tmp_path, FILES), tmp_path / "again", "--jobs", 1)
    assert run("marks", tmp_path / "again", out / "marking.xlsx").returncode == 0
    assert fold(tmp_path / "again") == before


def test_an_older_copy_does_not_bring_back_a_cleared_override(out, tmp_path):
    override(out, TWO, 10.4, 10, "Agreed")
    fold(out)
    older = shutil.copy(out / "marking.xlsx", tmp_path)
    override(out, None, None, None, None)
    fold(out)
    shutil.copy(older, out)
    assert fold(out)[TWO] == 4


@pytest.mark.parametrize("lock", ["~$marking.xlsx", ".~lock.marking.xlsx#"])
def test_an_open_workbook_is_left_alone(lock, out):
    (out / lock).touch()
    with pytest.raises(UsageError, match="Save and close it"):
        fold(out)


@pytest.mark.parametrize("mark", [3.5, -1, "good", True])
def test_a_bad_mark_names_its_cell_and_changes_nothing(mark, out):
    type_in(out, {TWO: (2,), ONE: (mark,)})
    before = (out / "marking.xlsx").read_bytes()
    with pytest.raises(UsageError, match=r"sheet 10\.ex3, cell D8: the mark must be a number from 0 to 3"):
        fold(out)
    assert (out / "marking.xlsx").read_bytes() == before and results_in(out)[TWO]["score"] == 4


def test_an_override_needs_a_reason_and_can_be_undone(out):
    override(out, TWO, 10.4, 10)
    with pytest.raises(UsageError, match="cell D4: an override needs"):
        fold(out)
    override(out, TWO, 10.4, 10, "Agreed")
    assert fold(out)[TWO] == 14
    override(out, None, None, None, None)
    assert fold(out)[TWO] == 4


def test_export_without_a_gradebook_builds_the_feedback_zip_of_final_marks(out):
    type_in(out, {ONE: (3,)})
    export_class(out, None, None)
    assert zipfile.ZipFile(out / "moodle-feedback.zip").namelist() == [f"{ONE}_assignsubmission_file_/feedback.html"]


def student(name, **identity):
    return Result(assignment="week10", student=name, max_score=100, attempt=1, **identity)


def filling(content, *arguments):
    filled = fill_gradebook(table := parse_table(content), *arguments)
    filled.content = table.content()
    return filled


def test_canvas_is_matched_by_id_or_login_and_rescaled():
    gradebook = (
        "Student;ID;SIS Login ID;Section;Week 6 (1);Week 10 (2);Final Score\n"
        "    Points Possible;;;;10;20,00;(read only)\n"
        "One, Student;501;s1;A;7;;70\nTwo, Student;502;s2;A;8;3;80\nTwo, Student;503;s3;A;9;EX;90\n"
    )
    results = [student("x_501", platform="canvas", platform_id="501"), student("s2"), student("Student Two")]
    filled = filling(gradebook.encode(), results, {"x_501": 62.5, "Student Two": 50}, None)
    assert filled.content.decode() == gradebook.replace("7;;70", "7;12,5;70")
    assert (filled.unmatched, filled.rescaled_to) == (["Student Two"], 20)


def test_an_excused_student_is_left_alone_and_a_replaced_mark_is_reported():
    gradebook = "Student,ID,Week 10 (2)\na,1,EX\nb,2,9.00\nc,3,50.00\n"
    filled = filling(gradebook.encode(), list(map(student, "abc")), dict.fromkeys("abc", 50), None)
    assert filled.content.decode() == "Student,ID,Week 10 (2)\na,1,EX\nb,2,50\nc,3,50\n"
    assert (filled.excused, filled.replaced) == (["a"], {"b": ("9.00", "50")})


def test_a_translated_worksheet_needs_its_column_named():
    worksheet = "Kennung,Name,Bewertung,Bestwertung\nTeilnehmer/in11,Ä,,100\n".encode()
    arguments = (worksheet, [student("a", platform="moodle", platform_id="11")], {"a": 5})
    with pytest.raises(UsageError, match=r"--column.*Bewertung"):
        filling(*arguments, None)
    assert list(csv.reader(io.StringIO(filling(*arguments, "Bewertung").content.decode())))[1][1:3] == [
        "Ä",
        "5",
    ]
