"""Where each forecast came from, for as long as it lives, so that `interval` can start there."""

import weakref
from typing import Any, NamedTuple

from .._base.arrays import Array


class Origin(NamedTuple):
    stream: Any
    drivers: Array | None


_origins: dict[int, tuple["weakref.ref[Any]", Origin]] = {}


def remember(forecast: Any, origin: Origin) -> None:
    key, origins = id(forecast), _origins
    origins[key] = weakref.ref(forecast, lambda _: origins.pop(key, None)), origin


def recall(forecast: Any) -> Origin | None:
    known = _origins.get(id(forecast))
    return known[1] if known and known[0]() is forecast else None
