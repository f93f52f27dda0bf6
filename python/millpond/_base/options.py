"""Refuses a misspelt keyword with the nearest valid name."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeVar

from .. import _core

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def require_known(given: Iterable[str], known: list[str]) -> None:
    for name in given:
        if name not in known:
            _core.find_name("option", name, known)


def suggesting(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    known = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Result:
        require_known(keywords, known)
        return function(*arguments, **keywords)

    return checked
