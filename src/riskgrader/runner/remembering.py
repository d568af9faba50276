"""A cache for what is worked out from one student's values, which must not outlive their marking."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_REMEMBERED = 500
_clearers: list[Callable[[], None]] = []


def remembered_for_the_submission(function: Function) -> Function:
    remembering = lru_cache(_MOST_REMEMBERED)(function)
    _clearers.append(remembering.cache_clear)
    return cast(Function, remembering)


def forget_the_submission() -> None:
    for clear in _clearers:
        clear()
