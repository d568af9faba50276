"""A handout's course: the same checks, with stored values in place of recipes. Its `builtin.py` opens it from here."""

import json
import pickle
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, model_validator

from riskgrader.assignments.course import Course
from riskgrader.model.tasks import Settings, Task, Written

ABOUT, CHECKS, DATA = "about.json", "checks.pickle", "data.pickle"


def sealed_course(folder: Path = Path(__file__).parent) -> Course:
    as_loaded = (folder / ABOUT).read_bytes()
    about = json.loads(as_loaded)
    tasks = tuple(map(_task, about["tasks"]))

    def has_been_replaced() -> bool:
        return not (folder / ABOUT).is_file() or (folder / ABOUT).read_bytes() != as_loaded

    class Sealed(Settings):
        model_config = ConfigDict(extra="allow")

        @model_validator(mode="before")
        @classmethod
        def _as_stored(cls, _: Any) -> dict[str, Any]:
            return {name: tuple(value) if isinstance(value, list) else value for name, value in about["values"].items()}

        def title(self) -> str:
            return str(about["title"])

        def tasks(self) -> tuple[Task, ...]:
            return tasks

        def introduction(self) -> str:
            return str(about["introduction"])

        def own_data(self) -> tuple[str, ...] | None:
            return None if about["own_data"] is None else tuple(about["own_data"])

        def days_needed(self) -> Mapping[str, int]:
            return dict(about["days_needed"])

        def renamed(self) -> Mapping[str, str]:
            return dict(about["renamed"])

    @cache
    def data(_: str) -> Any:
        module = import_module(about["data"])
        if about["own_data"] is None:
            return module.DATA
        return module.data_of(cache(lambda: pickle.loads((folder / DATA).read_bytes())))

    return Course(
        weeks={about["name"]: Sealed},
        suite=cache(lambda _: pickle.loads((folder / CHECKS).read_bytes())),
        data=data,
        opening_code="",
        sealed_settings=about["settings"],
        has_been_replaced=has_been_replaced,
    )


def _task(stored: dict[str, Any]) -> Task:
    written = stored["written"] and Written(**stored["written"] | {"items": ()})
    parts: dict[str, Any] = {"names": tuple(stored["names"]), "hints": tuple(stored["hints"]), "written": written}
    return Task(**stored | parts)
