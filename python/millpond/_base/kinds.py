"""The kinds of reservoir that users write in Python. Files and settings know them by name."""

from collections.abc import Iterable
from typing import Any

CUSTOM = "python:"
latest: dict[str, Any] = {}
"""The class that each name was last used for. A notebook may define one again."""


def named_in(value: Any) -> list[Any]:
    """The classes that some settings, or a list of the names of kinds, refer to."""
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return list(dict.fromkeys(kind for item in items for kind in named_in(item)))
    return [latest[value]] if isinstance(value, str) and value in latest else []


def register(kinds: Iterable[Any]) -> None:
    for kind in kinds:
        if not (isinstance(kind, type) and hasattr(kind, "_register")):
            raise TypeError(f"kinds must hold subclasses of CustomReservoir, got {kind!r}")
        kind._register()
