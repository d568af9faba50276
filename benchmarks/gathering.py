"""What gathering adds to a student's own run: each file in this process, with and without it, in processor time.

python -m benchmarks.gathering --data Returns.csv FILE...
"""

import argparse
import ast
import builtins
import contextlib
import io
import marshal
import os
import shutil
import tempfile
import time
import warnings
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")

import matplotlib.pyplot as plt

from riskgrader.runner.child.encode import Encoder
from riskgrader.runner.child.sightings import Sightings
from riskgrader.runner.documents import read_document
from riskgrader.runner.plain import Sender
from riskgrader.runner.program import Program
from riskgrader.runner.syntax import parse_cell
from riskgrader.runner.watching import SEE


def seconds(statements, after_each=lambda: None):
    namespace, began = {"__name__": "builtins", "display": print}, time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        for code in statements:
            with contextlib.suppress(Exception):
                exec(code, namespace)
            after_each()
    plt.close("all")
    return time.process_time() - began


def gathering(document):
    sightings, sender = Sightings(Encoder()), Sender(io.BytesIO())
    sightings.is_on = True
    vars(builtins)[SEE] = sightings.see
    statements = [marshal.loads(statement.code) for statement in Program(document).statements if statement.code]
    return seconds(statements, lambda: sender.send(sightings.take()))


def plain(document):
    nodes = [node for cell in document.cells for node in parse_cell(cell.source) if isinstance(node, ast.stmt)]
    return seconds([compile(ast.Module([node], []), "cell", "exec") for node in nodes])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    documents = [read_document(file.name, file.read_bytes()) for file in options.files]
    totals = [0.0, 0.0]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(options.data, Path(folder, "Returns.csv"))
        with contextlib.chdir(folder):
            for document in documents:
                times = [
                    min(pair) for pair in zip(*((plain(document), gathering(document)) for _ in range(2)), strict=True)
                ]
                totals = [total + taken for total, taken in zip(totals, times, strict=True)]
                print(f"{document.name}: {times[0]:.2f} s, and {times[1] / times[0] - 1:+.0%} with gathering")
    print(f"In all: {totals[0]:.1f} s, and {totals[1] / totals[0] - 1:+.1%} with gathering")


if __name__ == "__main__":
    main()
