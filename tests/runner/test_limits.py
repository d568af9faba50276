"""Nothing that a student hands in takes the grader's own process unbounded time or memory.

The files are read in a child process, under limits on its CPU time and memory, so a busy machine fails nothing.
"""

import io
import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import PurePosixPath

import pytest

from riskgrader.cohort.archives import open_zip
from riskgrader.common.errors import UngradableError
from riskgrader.courses.builtin import COURSE
from riskgrader.marking.excerpts import listing
from riskgrader.prose.outline import Outline
from riskgrader.prose.written import marked_answers, placed
from riskgrader.reports.listing import highlighted
from riskgrader.runner.beside import names_file
from riskgrader.runner.dependencies import Dependencies
from riskgrader.runner.documents import read_document
from riskgrader.runner.program import Program
from riskgrader.similarity.traces import code_traces

SECONDS_EACH, MEMORY = 10, 2 * 2**30
RUNS = [" ", "\t", "`", "#", "*", "_", "-", "=", "1", "1.", "(", "<!--", "Answer ", "Q1 ", "**In words"]


def notebook(cell, times):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell | {"metadata": {}}] * times})


def marimo(cells):
    chain = (f"@app.cell\ndef _(a{n + 1}):\n    a{n} = 1\n    return a{n}\n" for n in range(cells))
    return "app = marimo.App()\n" + "".join(chain)


def merged_aliases(depth):
    return "a0: &a0 {b: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(depth))


def monsters():
    yield "a fence and spaces.qmd", "```" + " " * 400_000 + "`"
    yield "a long fence and many more.qmd", "```{python " + "a" * 400_000 + "\n" + "``` \n" + "````\n" * 9000
    yield "stars.qmd", "*" * 100_000 + "x"
    yield "a rule.qmd", "a" + "-" * 100_000 + "x"
    yield "open comments.qmd", "<!--" * 100_000
    yield "lines of dashes.qmd", ("-" * 20 + "\n") * 10_000
    yield "half labels.qmd", ("1.1.1" + " -" * 97 + "\n") * 300
    yield "aliases.qmd", f"---\n{merged_aliases(40)}---\n"
    yield "nested options.qmd", ("```{python}\n#| a: " + "[" * 1000 + "\n```\n") * 400
    yield "cells.ipynb", notebook({"cell_type": "code", "source": "x=1"}, 100_000)
    yield "outputs.ipynb", notebook({"cell_type": "code", "source": "x=1", "outputs": [{}] * 1_000_000}, 1)
    yield "marimo.py", marimo(1000)
    yield "statements.py", "x=1\n" * 100_000
    yield "one line.py", "x=1;" * 4000 + "#" * 400_000
    yield "keys.py", "x = {" + "'a':1," * 80_000 + "}"
    yield "nested calls.py", "f(" * 150 + "a," * 30_000 + ")" * 150
    yield "fields.py", "f'" + "{a}" * 160_000 + "'"
    yield "commands.py", "!ls\n" * 450 + ("#" * 99 + "\n") * 4000
    yield "a chain.py", "x = a" + ".b" * 1500
    yield "a long number.py", "x = 0x" + "f" * 10_000
    yield "runs.py", "# helper\n# " + "run" * 160_000
    yield "open brackets.py", ("x = '" + "{a[" * 15 + "a" * 330 + "'\n") * 1200
    yield "blank lines.py", "x = $\n" + (" " * 20 + "\n") * 19_000 + " $"
    chance = random.Random(0)
    for number in range(4):
        runs = (run * (30_000 // len(run)) for run in chance.sample(RUNS, 3))
        yield f"mixture {number}{chance.choice(['.py', '.qmd'])}", "# " + "".join(runs) + "x"


def read_in_every_way(name, text):
    tasks = COURSE.weeks["week10"]().tasks()
    document = read_document(name, text.encode())
    names_file(document.code, PurePosixPath("helper.ipynb"))
    code_traces(document)
    Dependencies(document)
    program = Program(document)
    highlighted("\n".join(line for _, _, line in listing(program)))
    outline = Outline(program, tasks)
    outline.infer_sections({})
    placed(outline, marked_answers(document.prose, {}), tasks)


def read_under_limits():
    import resource
    import time

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    _, hard = resource.getrlimit(resource.RLIMIT_CPU)
    for name, text in monsters():
        print(name, flush=True)
        resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + SECONDS_EACH, hard))
        with suppress(UngradableError):
            read_in_every_way(name, text)


@pytest.mark.skipif(sys.platform != "linux", reason="The limits are Linux's")
@pytest.mark.not_logic
def test_monstrous_files_are_read_or_refused_within_limits():
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True)
    assert done.returncode == 0, f"It stopped at {done.stdout.splitlines()[-1:]}: {done.stderr[-1000:]}"


def test_a_zip_of_endless_entries_is_refused_before_they_are_listed():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(".hidden", "")
    whole = content.getvalue()
    start, end = whole.index(b"PK\x01\x02"), whole.index(b"PK\x05\x06")
    with pytest.raises(UngradableError, match="100,000 entries"):
        open_zip(io.BytesIO(whole[:start] + whole[start:end] * 100_001 + whole[end:]))


def test_returns_pasted_into_the_code_are_within_the_limits():
    assert read_document("a.py", b"y = [\n" + b"    -0.012345678,\n" * 15_000 + b"]").cells


if __name__ == "__main__":
    read_under_limits()
