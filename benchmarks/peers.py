"""Sets up the other ways of running a class. Each function returns the commands to time."""

import shutil
import subprocess

import nbformat

from benchmarks.classes import write_class

# nbgrader cannot find answers under the students' own names, so it gets one trivial test.
VALUE_TESTS = "assert 1 + 1 == 2"


def plain_python(folder, files, data, peers):
    write_class(folder, files, ".py")
    for file in data:
        shutil.copy(file, folder)
    return [[peers / "python", script] for script in sorted(folder.glob("*.py"))]


def nbgrader(folder, files, data, peers):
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

    for path in sorted(write_class(folder / "work", files, ".ipynb").iterdir()):
        notebook = nbformat.read(path, 4)
        notebook.cells.append(test_cell())
        (handed_in := folder / "submitted" / path.stem / "week10").mkdir(parents=True)
        nbformat.write(notebook, handed_in / "week10.ipynb")
    (source := folder / "source" / "week10").mkdir(parents=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[test_cell()], metadata=notebook.metadata), source / "week10.ipynb")
    for file in data:
        shutil.copy(file, source)
    (folder / "nbgrader_config.py").write_text('c = get_config()\nc.CourseDirectory.course_id = "risk"\n')
    subprocess.run([peers / "nbgrader", "generate_assignment", "week10"], cwd=folder, check=True, capture_output=True)
    return [[peers / "nbgrader", "autograde", "week10"]]
