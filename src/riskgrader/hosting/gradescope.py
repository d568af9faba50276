"""`riskgrader gradescope`: the autograder zip, with the kit and the data inside."""

import io
import secrets
import zipfile
from importlib import metadata
from pathlib import Path

from riskgrader.cohort.store import ClassRecord
from riskgrader.config import CONFIG_NAME, Assignment
from riskgrader.errors import UsageError
from riskgrader.files import PACKAGE, package_files
from riskgrader.hosting import rendered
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
        archive.writestr("requirements.txt", _requirements())
        archive.writestr(DATA_NAME, data.read_bytes())
        for path in package_files():
            archive.writestr(f"kit/riskgrader/{path.relative_to(PACKAGE).as_posix()}", path.read_bytes())
    return content.getvalue()


def _requirements() -> str:
    try:
        return "".join(f"{line}\n" for line in metadata.requires("riskgrader") or () if "extra ==" not in line)
    except metadata.PackageNotFoundError as error:
        raise UsageError("Install the kit with pip first: the zip takes its list of libraries from there.") from error
