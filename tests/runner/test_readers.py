"""Whatever the bytes, a reader gives a result or a clear error."""

import contextlib
import io
import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskgrader.common.errors import UngradableError
from riskgrader.prose.written import marked_answers
from riskgrader.runner import plain
from riskgrader.runner.documents import SUFFIXES, read_document
from riskgrader.runner.program import Program
from tests.support import RIGHT

KEYS = ["map", "column", "dates", "labels", "parameters", "required", "more", "reads", "opaque"]
KEYS += ["cells", "nbformat", "nbformat_minor", "metadata", "source", "cell_type", "worksheets"]
LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from([4, 3, "code", "AAAAAAAAAAA="])
)
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner), max_leaves=20
)
PIECES = [
    "```{python}",
    "```",
    "---",
    "#| eval: ",
    "# %%",
    "%%time",
    "!ls",
    "x = (",
    ")",
    "if x:",
    "  ",
    '"""',
    "\n",
    "\\",
    "?",
]
NOTEBOOK = json.loads(RIGHT.text(".ipynb"))


def statements(name, content):
    document = read_document(name, content if isinstance(content, bytes) else content.encode())
    marked_answers(document.prose, {})
    return len(Program(document).statements)


@given(st.binary() | st.binary().map(lambda body: plain.HEADER.pack(plain.MAGIC, len(body), False) + body))
def test_any_bytes_on_the_pipe(content):
    with contextlib.suppress(plain.GarbledError, EOFError):
        plain.Receiver(pipe := io.BytesIO(content), 2**20).receive()
        assert not pipe.read()


@pytest.mark.not_logic
@given(JSON | st.fixed_dictionaries({"column": JSON, "dates": JSON, "labels": JSON}))
def test_any_json_on_the_pipe(wire):
    with contextlib.suppress(plain.GarbledError):
        kinds = float | str | list | dict | plain.Column | plain.Signature | plain.Opaque | None
        assert isinstance(plain.decode(wire), kinds)


@given(
    st.sampled_from(SUFFIXES),
    st.binary()
    | st.lists(st.sampled_from(PIECES)).map("".join)
    | JSON.map(json.dumps)
    | st.fixed_dictionaries({"nbformat": st.just(4), "cells": JSON}).map(json.dumps),
)
def test_any_file(suffix, content):
    try:
        assert statements(f"a{suffix}", content) >= 0
    except UngradableError as error:
        assert f"a{suffix}" in str(error)


@pytest.mark.parametrize(
    "text", ["(" * 5000, "x = " + "1 + " * 50_000 + "1", "x" + ".a" * 900, "-" * 400_000, "#" * 400_000]
)
def test_monstrous_code_is_a_syntax_error_at_worst(text):
    assert statements("a.py", text) <= 1


def with_cells(**changes):
    return json.dumps(NOTEBOOK | {"cells": [cell | changes for cell in NOTEBOOK["cells"]]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((f"a{suffix}", "\ufeff" + RIGHT.text(suffix).replace("\n", "\r\n")) for suffix in SUFFIXES),
        ("a.py", b"# caf\xe9\n" + RIGHT.text().encode()),
        ("a.IPYNB", with_cells(id="same")),
        ("a.ipynb", RIGHT.text(".ipynb").replace('"id"', '"other"').replace('"python3"', '"conda-env-risk"')),
        ("a.ipynb", with_cells(outputs=[{"output_type": "stream", "name": "stdout", "text": "x" * 10**7}])),
        ("a.ipynb", nbformat.writes(nbformat.reads(RIGHT.text(".ipynb"), 4), 3)),
        (
            "a.qmd",
            RIGHT.text(".qmd") + "```{python}\n#| eval: false\nx = 1\n```\n```python\nx = 1\n```\n```{r}\nx\n```",
        ),
        ("a.qmd", RIGHT.text(".qmd") + "````\n```{python}\nx = 1\n```\n````"),
        (
            "a.qmd",
            "::: {.callout}\n<div>\n" + RIGHT.text(".qmd").replace("{python}", "{python}\n#| echo: false") + ":::",
        ),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_files_as_they_are_saved(name, content):
    assert statements(name, content) == statements("a.py", RIGHT.text())


def test_quarto_can_turn_cells_off_by_default():
    text = "---\nexecute:\n  eval: false\n---\n```{python}\na = 1\n```\n```{python}\n#| eval: true\nb = 1\n```"
    assert Program(read_document("a.qmd", text.encode())).stored_names == {"b"}
