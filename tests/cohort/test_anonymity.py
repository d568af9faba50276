import base64
import io
import re
import zipfile

import numpy as np
import pytest
from matplotlib.figure import Figure
from openpyxl import load_workbook
from PIL import Image

from riskgrader.cohort.anonymity import MASKED, mask_of
from riskgrader.model.results import Person, Result
from riskgrader.viewing.previews import Wanted, preview
from tests.cohort.pretend import LATE, WORDS, files_naming, work
from tests.desk.test_files import word_file
from tests.desk.test_marking import notebook

ZOE = Person(name="Zoë Price Varrick", logins=["20481632", "zv7@example.org"])
MASK = mask_of(Result(assignment="week10", student="w", max_score=1, members=[ZOE]), {"price", "Student"})


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("By Zoë Price Varrick.", "By _."),
        ("VARRICK, Zoe", "_, _"),
        ("zoe_varrick_hw10.ipynb", "__hw10.ipynb"),
        ("(20481632) zv7, or zoe@home.example", "(_) _, or _"),
        (r"C:\Users\zpv\data and /home/z/x", r"C:\Users\_\data and /home/_/x"),
        ("**Name:** Someone Else", "**Name:** _"),
        ("Ms Price thinks that the price fell 0.20481632", "Ms _ thinks that the price fell 0.20481632"),
        ("Price falls cluster. Price=np.exp(y)", "Price falls cluster. Price=np.exp(y)"),
        ("ZoeVarrick.py", "_.py"),
        ("name: str = w@cov.dot(w)", "name: str = w@cov.dot(w)"),
    ],
)
def test_who_they_are_is_masked_and_what_they_said_is_not(text, masked):
    assert MASK(text) == masked.replace("_", MASKED).replace(f"{MASKED}{MASKED}", f"{MASKED}_")


@pytest.mark.parametrize(
    ("name", "login", "text"),
    [
        ("Łucja Möller", "", "Lucja Moeller"),
        ("José Ybarra-Núñez", "", "JoseYbarra"),
        ("Sive O'Varr", "s.ovarr@example.org", "sovarr"),
    ],
)
def test_a_name_is_masked_as_it_is_typed_on_a_plain_keyboard(name, login, text):
    result = Result(assignment="week10", student="w", max_score=1, members=[Person(name=name, logins=[login])])
    assert mask_of(result, ())(text) == MASKED


def test_a_name_that_canvas_ran_together_is_masked():
    result = Result(assignment="week10", student="orsktam_5", name="orsktam", platform="canvas", max_score=1)
    assert mask_of(result, ())("By Tam Orsk.") == f"By {MASKED}."


def pdf(text):
    (figure := Figure((3, 1))).text(0.05, 0.5, text)
    figure.savefig(saved := io.BytesIO(), format="pdf")
    return saved.getvalue()


@pytest.mark.not_logic
def test_a_name_is_blacked_out_of_a_pdfs_page():
    def darkness(**options):
        data = re.search(r'base64,([^"]*)', preview(Wanted("a.pdf", pdf("Varrick"), **options)).html)[1]
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(data))).convert("L")) < 100

    letters, masked = darkness(), darkness(mask=MASK)
    assert masked[letters].all() and 2 * letters.sum() < masked.sum() < masked.size / 4


def without_pictures(page):
    return re.sub(r'base64,[^"]*', "", page)


IDENTITIES = ("Quill", "Varrick", "20481632", "qv7", "Tam Orsk", "Anne", "Illness")
SIGNED = "I, Quill Varrick (20481632, qv7@example.org), say so."
FILES = {
    "20481632/quill_varrick.ipynb": notebook(SIGNED, [{"output_type": "stream", "text": "/home/qv7/Varrick"}]),
    "20481632/varrick words.docx": word_file(SIGNED),
    "20481632/Quill.pdf": pdf("By Quill Varrick"),
    "torsk/w.py": work("With thanks.", 3, "held = 1  # Tam Orsk"),
    "torsk/tam_orsk_2.py": work("With thanks!", 3, "held = 1\nx = 1"),
}
ROSTER = """id,name,email,submitted
20481632,Quill Varrick,qv7@example.org,2026-12-05 11:00
torsk,Tam Orsk,,2026-12-01 11:00
"""


def test_a_marker_sees_no_identity(pretend):
    pretend.grade(FILES, ROSTER, LATE)
    marker = pretend.marker("Bo").open("20481632")
    quill, tam = marker.code("20481632"), marker.code("torsk")
    paths = ["/held", f"/answers/{WORDS}", f"/work/{quill}", f"/attachments/{quill}", f"/compare/{tam}?other=1"]
    pretend.run("workbooks", "Bo", "--anonymous")
    cells = [cell.value for sheet in load_workbook(pretend.out / "workbooks/Bo.xlsx") for row in sheet for cell in row]
    seen = [marker.screen, str(cells), *(marker.request(path.partition("?")[0], other=1).text for path in paths)]
    assert "say so" in seen[0] and "say so" in seen[1]
    assert [
        word for word in (*IDENTITIES, "orsk") for page in map(without_pictures, seen) if word.lower() in page.lower()
    ] == []


def test_a_sample_has_work_both_marks_and_statistics_and_no_identity(pretend):
    pretend.grade(FILES, ROSTER, LATE)
    pretend.decide("20481632", "extend", "2026-12-07", "Illness.")
    pretend.marker("Anne").open("20481632").do("comment", comment="Good, Quill. Did Tam Orsk help? Ask Orsk.")
    pretend.decide("20481632", "mark", f"{WORDS}=2.5", who="Anne")
    pretend.run("second-marking")
    pretend.decide("20481632", "second-mark", f"{WORDS}=2.25", who="Bo")
    assert "It has 2 of the 2" in pretend.run("sample")
    with zipfile.ZipFile(pretend.out / "sample.zip") as archive:
        archive.extractall(unpacked := pretend.folder / "unpacked")
    pages = {path.relative_to(unpacked).as_posix(): path.read_text("utf-8") for path in unpacked.rglob("*.html")}
    for name, page in pages.items():
        (unpacked / name).write_text(without_pictures(page), "utf-8")
    assert files_naming(unpacked, *IDENTITIES, "orsk") == [] == files_naming(unpacked, "://", "<script")
    own = pages[f"{pretend.marker('Bo').code('20481632')}/work.html"]
    assert all(
        words in own for words in ("2.5 of 3, from Marker 1", "2.25 of 3, from Marker 2", "In a table.", "Page 1 of 1")
    )
    assert "img-src data:" in own
    assert "The null is about the true probability" in pages["questions.html"] and "Separation" in pages["index.html"]
