"""`riskgrader gradescope`: the autograder zip, with the kit and the data inside."""

import io
import secrets
import zipfile
from pathlib import Path

from riskgrader.assignments.config import CONFIG_NAME, Assignment
from riskgrader.cohort.store import ClassRecord
from riskgrader.common.files import PACKAGE, package_files
from riskgrader.courses.folder import course_files
from riskgrader.hosting import rendered
from riskgrader.requirements import requirements
from riskgrader.runner.requests import DATA_NAME


def autograder_zip(assignment: Assignment, data: Path) -> bytes:
    record = ClassRecord(assignment=assignment.name, seed=secrets.randbelow(2**31))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for script in ("setup.sh", "run_autograder"):
            info = zipfile.ZipInfo(script)
            info.create_system, info.external_attr = 3, 0o100755 << 16  # Executable on Unix, wherever it was built.
            archive.writestr(info, rendered(script))
        archive.writestr("class.json", record.model_dump_json(indent=1))
        archive.writestr(CONFIG_NAME, assignment.source)
        archive.writestr(
            "requirements.txt",
            "".join(f"{line}\n" for line in requirements("checker", "classwork", "grading", "teaching")),
        )
        for name, source in course_files(assignment.course.folder).items() if assignment.course.folder else ():
            archive.writestr(f"course/{name}", source)
        if not assignment.is_worked:
            archive.writestr(DATA_NAME, data.read_bytes())
        for path in package_files():
            archive.writestr(f"kit/riskgrader/{path.relative_to(PACKAGE).as_posix()}", path.read_bytes())
    return content.getvalue()
