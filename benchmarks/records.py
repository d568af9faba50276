"""Times the commands that only read and write a class's records, at two sizes of class.

python -m benchmarks.records --data Returns.csv
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

import openpyxl

from benchmarks.speed import KIT
from benchmarks.work import Solution
from riskgrader.cohort import grading
from riskgrader.runner.requests import Sandbox


def graded_once(setup, work, jobs, graded=grading.graded):
    """One real result stands for every student's, since grading is not what is timed."""
    (result,) = graded(setup, work[:1], 1)
    for handin, fingerprint in work:
        yield result.model_copy(update=vars(handin.owner) | {"student": handin.student, "fingerprint": fingerprint})


def make_class(folder, size, data):
    text = Solution.load("week10_pandas").text() + "\n# **Answer 10.ex3** The test finds no evidence against it.\n"
    for number in range(size):
        (own := folder / "download" / f"Student {number}_{1000 + number}_assignsubmission_file").mkdir(parents=True)
        (own / "work.py").write_text(f"{text}# {number}\n")
    rows = [f"Participant {1000 + number},Student {number},,100.00" for number in range(size)]
    (folder / "worksheet.csv").write_text("\n".join(["Identifier,Full name,Grade,Maximum Grade", *rows]))
    (folder / "exam.csv").write_text("\n".join(["Name,Exam", *(f"Student {n},{n % 101}" for n in range(size))]))
    with mock.patch.object(grading, "graded", graded_once):
        grading.grade_class("week10", folder / "download", folder / "out", grading.Given(data), 1, Sandbox.CONFINED)


def type_marks(workbook):
    book = openpyxl.load_workbook(workbook)
    for sheet in book:
        if str(sheet["A1"].value).startswith("Task "):
            for row in sheet.iter_rows(min_row=7):
                row[3].value = 1 if row[0].row % 3 else 0.5
    book.save(workbook)


def seconds(*arguments):
    began = time.perf_counter()
    subprocess.run([*KIT, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=lambda path: Path(path).absolute(), required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 1000])
    options = parser.parse_args()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder, out = Path(scratch), Path(scratch, "out")
            make_class(folder, size, options.data)
            type_marks(out / "marking.xlsx")
            times = {
                "marks, all new": seconds("marks", out),
                "marks, none new": seconds("marks", out),
                "export": seconds("export", out, folder / "worksheet.csv"),
                "grade, no changes": seconds("grade", "week10", folder / "download", "--out", out),
                "second-marking": seconds("second-marking", out, "--sample", 30),
                "workbooks --second": seconds("workbooks", out, "A", "B", "--second"),
                "sample": seconds("sample", out),
                "history": seconds("history", out),
                "withdraw": seconds("decide", out, "Student 1_1001", "withdraw", "yes"),
                "total with an exam": seconds("total", out, folder / "exam.csv", "--out", folder / "totals.csv"),
                "export the total": seconds("export", folder / "totals.csv", folder / "worksheet.csv"),
                "carry": seconds("carry", out, shutil.copytree(out, folder / "next")),
                "erase": seconds("erase", out, "Student 0_1000", "--yes"),
            }
        print(f"{size} students: " + "; ".join(f"{name} {taken:.2f} s" for name, taken in times.items()), flush=True)


if __name__ == "__main__":
    main()
