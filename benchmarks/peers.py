"""Sets up the other ways of running a class. Each function returns the commands to time."""

import json
import shutil
import subprocess

import nbformat

from benchmarks.classes import write_class

# The peers get a few ordinary value tests, which is less than this kit does.
VALUE_TESTS = 'assert len(y) == 5000\nassert (VaR["HS"].dropna() > 0).all()\nassert violations["HS"].sum() == 38'


def plain_python(folder, kind, size, data, peers):
    write_class(folder, kind, size, ".py")
    shutil.copy(data, folder / "Returns.csv")
    return [[peers / "python", script] for script in sorted(folder.glob("*.py"))]


def nbgrader(folder, kind, size, data, peers):
    def test_cell():
        marks = {
            "grade": True,
            "grade_id": "values",
            "locked": True,
            "points": 1,
            "schema_version": 3,
            "solution": False,
        }
        return nbformat.v4.new_code_cell(VALUE_TESTS, metadata={"nbgrader": marks})

    for path in sorted(write_class(folder / "work", kind, size, ".ipynb").iterdir()):
        notebook = nbformat.read(path, 4)
        notebook.cells.append(test_cell())
        (handed_in := folder / "submitted" / path.stem / "week10").mkdir(parents=True)
        nbformat.write(notebook, handed_in / "week10.ipynb")
    (source := folder / "source" / "week10").mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[test_cell()], metadata=notebook.metadata), source / "week10.ipynb")
    shutil.copy(data, source / "Returns.csv")
    (folder / "nbgrader_config.py").write_text('c = get_config()\nc.CourseDirectory.course_id = "risk"\n')
    subprocess.run([peers / "nbgrader", "generate_assignment", "week10"], cwd=folder, check=True, capture_output=True)
    return [[peers / "nbgrader", "autograde", "week10"]]


def otter(folder, kind, size, data, peers):
    notebooks = sorted(write_class(folder / "work", kind, size, ".ipynb").iterdir())
    cases = [{"code": f">>> {line}"} for line in VALUE_TESTS.splitlines()]
    test = {"name": "values", "points": 1, "suites": [{"cases": cases, "type": "doctest"}]}
    (folder / "tests").mkdir()
    (folder / "tests" / "values.py").write_text(f"OK_FORMAT = True\ntest = {json.dumps(test)}\n")
    shutil.copy(data, folder / "Returns.csv")
    subprocess.run([peers / "otter", "generate", "Returns.csv"], cwd=folder, check=True, capture_output=True)
    return [[peers / "otter", "run", "--no-logo", "-a", "autograder.zip", notebook] for notebook in notebooks]
