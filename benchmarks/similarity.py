"""Counts the disguised copies that `grade` lists, and the other pairs, beside copydetect. Then times a large class.

python -m benchmarks.similarity --data Returns.csv [--copydetect PEERS_VENV]
python -m benchmarks.similarity --sizes 250 1000
"""

import argparse
import ast
import csv
import json
import random
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.classes import cells_of, distinct_work
from riskgrader.cohort.grading import Given, grade_class
from riskgrader.runner.documents import read_document
from riskgrader.runner.requests import Sandbox
from riskgrader.similarity import report
from riskgrader.similarity.groups import groups_of
from riskgrader.similarity.pairs import compare
from riskgrader.similarity.traces import Work

_COPYDETECT = """
import itertools, json, pathlib, sys
from copydetect import CodeFingerprint, compare_files
prints = {path.stem: CodeFingerprint(str(path), 25, 1) for path in pathlib.Path(sys.argv[1]).iterdir()}
print(json.dumps([[a, b, max(compare_files(prints[a], prints[b])[1])] for a, b in itertools.combinations(prints, 2)]))
"""


def accuracy(options, scratch):
    labels, true, listed, scored, size = json.loads((options.copies / "labels.json").read_text()), set(), set(), [], 0
    for week in ("week06", "week10"):
        (work := scratch / week).mkdir(), (scripts := scratch / f"{week}-scripts").mkdir()
        for file in sorted([*distinct_work(week), *distinct_work(week, options.copies / week)]):
            shutil.copy(file, work / f"{week}-{file.name}")
            (scripts / f"{week}-{file.stem}.py").write_text("\n".join(cells_of(file)))
            size += 1
        own = ((Path(name), Path(label["copy_of"])) for name, label in labels.items() if name.startswith(week))
        true |= {frozenset(f"{week}-{path.stem}" for path in pair) for pair in own}
        out = (options.out or scratch) / f"{week}-out"
        grade_class(week, work, out, Given(options.data), 2, Sandbox.CONFINED)
        listed |= {
            frozenset((row["student"], row["resembles"])) for row in csv.DictReader((out / "similarity.csv").open())
        }
        if options.copydetect:
            printed = subprocess.check_output([options.copydetect / "bin" / "python", "-c", _COPYDETECT, scripts])
            scored += [(score, frozenset(pair)) for *pair, score in json.loads(printed)]
    print(f"{size - len(true)} submissions and {len(true)} copies")
    print(f"riskgrader: {len(listed & true)} copies, and {len(listed - true)} other pairs")
    print("Missed:", [sorted(pair) for pair in true - listed], "Others:", [sorted(pair) for pair in listed - true])
    if scored:
        ranked = [pair in true for _, pair in sorted(scored, key=lambda each: -each[0])]
        usual = {pair for score, pair in scored if score >= 0.33}
        print(f"copydetect at its default threshold: {len(usual & true)} copies, and {len(usual - true)} other pairs")
        others = [at for at, is_copy in enumerate(ranked) if not is_copy]
        print(f"With hindsight: {others[0]} copies with no other pair, and {others[3] - 3} with three")


def made_up_class(size):
    """Each student has statements drawn from all the labelled work, with numbers of their own, and 300 words."""
    draw, statements = random.Random(0), []
    for cell in (cell for file in distinct_work("week10") for cell in cells_of(file)):
        try:
            statements += map(ast.unparse, ast.parse(cell).body)
        except SyntaxError:
            continue
    words = (Path(__file__).parents[1] / "docs" / "marking.md").read_text("utf-8").split()
    for number in range(size):
        code = "\n".join(each.replace("1000", str(draw.randrange(3000))) for each in draw.sample(statements, 90))
        yield f"s{number}", code.encode(), " ".join(draw.choices(words, k=300))


def speed(size):
    students, began = list(made_up_class(size)), time.perf_counter()
    works = [Work(label, read_document("work.py", code), {"10.ex3": text}) for label, code, text in students]
    comparison = compare(works, size, 0, [])
    report.page("", works, groups_of(comparison.pairs), comparison.teammates)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{size} students: {time.perf_counter() - began:.1f} s, peak {peak:.0f} MB, {len(comparison.pairs)} pairs")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--copies", type=Path, default=Path(__file__).parent / "copies")
    parser.add_argument("--copydetect", type=Path, help="an environment that has it")
    parser.add_argument("--out", type=Path, help="where to keep the graded classes")
    parser.add_argument("--sizes", type=int, nargs="+", default=[])
    options = parser.parse_args()
    for size in options.sizes:
        speed(size)
    if options.data:
        with tempfile.TemporaryDirectory() as scratch:
            accuracy(options, Path(scratch))


if __name__ == "__main__":
    main()
