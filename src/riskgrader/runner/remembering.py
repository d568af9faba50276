"""A cache for what is worked out from one student's values, which must not outlive them."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered_with_first(function: Function) -> Function:
    """Each result is kept for as long as the function's first argument is, so it must not refer to that."""
    memory: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(first: Any, *others: Hashable) -> Any:
        known = memory.setdefault(first, {})
        if others not in known:
            known[others] = function(first, *others)
        return known[others]

    return cast(Function, remembering)
