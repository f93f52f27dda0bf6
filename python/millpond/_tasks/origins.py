"""Where each forecast came from, for as long as it lives, so that `interval` can start there."""

import weakref
from typing import Any

_origins: dict[int, tuple["weakref.ref[Any]", Any]] = {}


def remember(forecast: Any, origin: object) -> None:
    key, origins = id(forecast), _origins
    origins[key] = weakref.ref(forecast, lambda _: origins.pop(key, None)), origin


def recall(forecast: Any) -> Any:
    known = _origins.get(id(forecast))
    return known[1] if known and known[0]() is forecast else None
