"""The marker sees all of a student's answer, or is told what is left out."""

import base64
import io
import zipfile

import docx
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from riskgrader.viewing import previews
from riskgrader.viewing.previews import Wanted, preview
from tests.cohort.pretend import work
from tests.desk.test_marking import HOSTILE, notebook
from tests.support import RIGHT, zipped


def png():
    Image.new("RGB", (8, 8), "red").save(saved := io.BytesIO(), "png")
    return saved.getvalue()


def word_file(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    document.add_picture(io.BytesIO(png()))
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def with_body(content, change):
    archive = zipfile.ZipFile(io.BytesIO(content))
    files = {name: archive.read(name) for name in archive.namelist()}
    return zipped(files | {"word/document.xml": change(files["word/document.xml"])})


@pytest.mark.not_logic
def test_a_word_file_shows_its_tables_and_pictures_and_owns_up_to_its_equations():
    equation = b"<w:body><w:p><m:oMath><m:r><m:t>x</m:t></m:r></m:oMath></w:p>"
    shown = preview(Wanted("a.docx", with_body(word_file(HOSTILE), lambda xml: xml.replace(b"<w:body>", equation))))
    assert "<td><p>In a table." in shown.html and 'src="data:image/png' in shown.html and "<script" not in shown.html
    assert "equations" in shown.left_out


@pytest.mark.not_logic
def test_a_word_file_that_unpacks_without_end_is_given_up(monkeypatch):
    monkeypatch.setattr(previews, "MOST_BYTES", 200 * 2**20)
    huge = with_body(word_file(), lambda xml: xml.replace(b"<w:body>", b"<w:body>" + b"<w:p/>" * 5_000_000))
    assert len(huge) < 100_000 and "too large" in preview(Wanted("a.docx", huge)).left_out


@pytest.mark.not_logic
def test_every_page_of_a_long_pdf_can_be_reached():
    with PdfPages(saved := io.BytesIO()) as pdf:
        for number in range(1, 53):
            (figure := Figure((1, 1))).text(0, 0.5, f"Leaf {number}")
            pdf.savefig(figure)
    before, last = (preview(Wanted("a.pdf", saved.getvalue(), page)) for page in (41, 51))
    assert (before.next_page, last.next_page, last.html.count("<img")) == (51, 0, 2) and "Leaf 52" in last.html


@pytest.mark.not_logic
@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.pages"])
def test_a_file_that_cannot_be_shown_says_so(name):
    assert "cannot be" in preview(Wanted(name, b"\0damaged")).left_out


def test_a_pasted_picture_is_shown_with_its_answer_and_hides_no_figure(pretend):
    pasted = {"p.png": {"image/png": base64.b64encode(png()).decode()}}
    table = {"output_type": "display_data", "metadata": {}, "data": {"text/html": f"<table><tr><td>cell{HOSTILE}"}}
    pretend.grade({"s.ipynb": notebook("![p](attachment:p.png)", [table], attachments=pasted)})
    marker = pretend.marker("A").open("s")
    assert "/pasted/" in marker.screen and "<img" in marker.request(f"/pasted/{marker.code('s')}").text
    whole = marker.request(f"/work/{marker.code('s')}").text
    assert "/figures/" in whole and "<td>cell" in whole and "<img src=x" not in whole and "<script>" not in whole


def test_work_that_could_not_be_graded_can_be_read_and_downloaded(pretend):
    pretend.grade({"s.ipynb": '{"cells": [ cut short', "t.py": work()})
    marker = pretend.marker("A")
    assert "cut short" in marker.request(f"/work/{marker.code('s')}").text
    assert marker.request(f"/file/{marker.code('s')}/0").data == b'{"cells": [ cut short'


def test_a_docstring_is_shown_as_a_guess_and_a_marked_answer_is_not(grade):
    words = "The null hypothesis is that the violation probability equals the one that was promised."
    docstring = f'# Exercise 3\ndef check():\n    """{words}"""\n'
    guessed, marked = (
        grade(RIGHT.text() + text)[1]["10.ex3"].written for text in (docstring, f"# Answer 10.ex3: {words}")
    )
    assert words in guessed.text and "docstring" in guessed.guess
    assert (marked.text, marked.guess, marked.is_markdown) == (words, "", False)
    assert grade(notebook(words).replace("Answer:", "Answer 10.ex3:"), "w.ipynb")[1]["10.ex3"].written.is_markdown
