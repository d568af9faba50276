"""Each group of libraries, declared once. The kit, a handout, the autograder and the second stack all read these."""

from pathlib import Path
from typing import Literal

Group = Literal["checker", "classwork", "grading", "teaching"]


def requirements(*groups: Group) -> list[str]:
    lines = (
        line for group in groups for line in Path(__file__).with_name(f"{group}.txt").read_text("utf-8").splitlines()
    )
    return [requirement for line in lines if (requirement := line.partition("#")[0].strip())]
