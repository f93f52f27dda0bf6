"""The model behind a Forecaster that was fitted to a long table."""

import dataclasses
import functools
import pickle
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .. import _core
from .._base.arrays import Array
from .._base.executors import Pool, Progress, Workers
from .._base.settings import plain
from .._data.door import Time, as_table, is_frame
from .._data.form import Name, Rows
from .._data.frames import as_pandas
from .._data.long_table import LongRows, as_panel, long_rows
from .._data.panel_ending import PanelEnding
from .._data.results import replacing_values
from . import origins

_STATUSES = np.array(["ok", "too short", "bad values", "failed", "empty"], object)
_SERIES_IN_A_TASK = 250


class _Made(NamedTuple):
    """A forecast, with what its intervals need."""

    ending: PanelEnding
    steps: int
    rows: Array
    scales: Array
    floors: Array


class Searched(NamedTuple):
    model: "PanelModel"
    backtest: Any
    summary: dict[str, Any]


@dataclasses.dataclass(frozen=True)
class PanelModel:
    """
    Attributes:
        search: The options that it was tuned with; None if one description was fitted.
    """

    core: Any
    ending: PanelEnding
    search: dict[str, Any] | None = None

    @property
    def drivers(self) -> list[int]:
        return list(self.core.drivers())

    @property
    def outputs(self) -> list[int]:
        return [c for c in range(self.core.channels()) if c not in self.drivers]

    def status(self) -> pd.Series:
        found = _STATUSES[np.asarray(self.core.statuses())]
        for flaw, series in self.ending.flaws.items():
            found[[s for s in series if found[s] in _STATUSES[:2]]] = flaw
        ids = self.ending.ids
        return pd.Series(found, ids.set_index(list(ids.columns)).index, name="status")

    def forecast(self, steps: int, history: Any, drivers: Any, executor: Workers | None) -> Rows:
        if not isinstance(steps, int | np.integer) or steps < 0:
            raise ValueError(f"steps must be a whole number that is not negative, got {steps!r}")
        panel, ending = None, self.ending
        if history is not None:
            panel, ending = as_panel("history", self._rows("history", history), ending)
        future = None if drivers is None else self._future(drivers, ending, steps)
        made = self._made(ending, int(steps), panel, future, executor)
        forecast = ending.continued(made.rows, self.outputs)
        origins.remember(forecast, made)
        return forecast

    def interval(self, forecast: Any, level: float) -> tuple[Rows, Rows]:
        given = self._rows("forecast", forecast, self.outputs)
        made = origins.recall(forecast)
        if not isinstance(made, _Made):  # widths do not depend on the drivers to come
            steps = int(given.ids.value_counts().max())
            future = np.zeros((len(self.ending.ids) * steps, len(self.drivers)))
            made = self._made(self.ending, steps, None, future if self.drivers else None, None)
        places = made.ending.places_of("forecast", given, made.steps)
        if (places < 0).any():
            raise ValueError(
                f"row {places.argmin()} of forecast (counting from 0) does not continue a training "
                "series; pass the table that `forecast` returned, and not a copy"
            )
        edges = self.core.interval(given.values, made.scales[places], made.floors[places], level)
        lower, upper = (replacing_values(given.source, given.form, edge) for edge in edges)
        return lower, upper

    def _rows(self, name: str, data: Any, columns: Sequence[int] | None = None) -> LongRows:
        form = self.ending.shared.form
        form = dataclasses.replace(form, columns=form.columns or [*range(self.core.channels())])
        like = form if columns is None else form.only(columns)
        return long_rows(name, data, list(self.ending.ids.columns), like=like)

    def _future(self, drivers: Any, ending: PanelEnding, steps: int) -> Array:
        """A row for each series and step. A table with no ids holds for every series."""
        if not self.drivers:
            raise ValueError("drivers were given, but the model was fitted with none")
        if not is_frame(drivers):
            return as_table("drivers", drivers).values
        frame = as_pandas(drivers)[0]
        if set(ending.ids.columns).isdisjoint([*frame.columns, *frame.index.names]):
            table = as_table("drivers", drivers, ending.shared.form.only(self.drivers))
            endings = (dataclasses.replace(ending.shared, calendar=c) for c in ending.calendars)
            ahead = np.array([one.ahead("drivers", table, steps)[0] for one in endings])
            return ahead[ending.calendar_of].reshape(-1, len(self.drivers))
        given = self._rows("drivers", drivers, self.drivers)
        places = ending.places_of("drivers", given, steps)
        future = np.full((len(ending.ids) * steps, len(self.drivers)), np.nan)
        future[places[places >= 0]] = given.values[places >= 0]
        if not (is_known := np.isfinite(future).all(axis=1)).all():
            raise ValueError(
                f"drivers has no value for {ending.describe(is_known.argmin(), steps)}"
            )
        return future

    def _made(
        self, ending: PanelEnding, steps: int, panel: Any, future: Array | None, executor: Any
    ) -> _Made:
        count, places = len(ending.ids), ending.model_steps(steps)
        own_steps = int(places.max(initial=-1)) + 1
        kept = (np.arange(count)[:, None] * own_steps + places).ravel()
        if future is not None and len(future) == len(kept):
            # An hour that the clock skips takes the drivers of the next.
            future = future[
                np.searchsorted(kept, np.arange(count * own_steps)).clip(max=len(kept) - 1)
            ]
        if executor is None:
            parts = self.core.forecast(own_steps, panel, future, 0, count)
        else:
            pool = Pool(executor, (self.core.to_file({}).to_bytes(), own_steps, panel, future))
            done = dict(pool.completed(_forecast_some, range(0, count, _SERIES_IN_A_TASK)))
            parts = [np.concatenate([done[first][k] for first in sorted(done)]) for k in range(3)]
        return _Made(ending, steps, *(part[kept] for part in parts[:3]))

    def to_file(self, notes: dict[str, Any]) -> Any:
        return self.core.to_file(plain(self.ending.to_notes() | notes | {"search": self.search}))

    @classmethod
    def from_file(cls, file: Any, notes: dict[str, Any]) -> Self:
        core = _core.PanelForecaster.from_file(file)
        ending = PanelEnding.from_notes(notes) if notes else PanelEnding.of_labels(core.ids())
        return cls(core, ending, notes.get("search"))


def search(
    table: Any,
    id: Name | Sequence[Name],
    time: Time,
    roles: dict[str, Any],
    options: dict[str, Any],
    only: Any = None,
    threads: int = 0,
    executor: Workers | None = None,
    progress: Progress | None = None,
) -> Searched:
    """
    Args:
        only: A compiled Forecaster, to be fitted in place of a search.
    """
    if roles["inferred"]:
        raise ValueError("a long table takes no inferred columns")
    drivers = roles["drivers"]
    named = [drivers] if isinstance(drivers, str | int) else drivers
    rows = long_rows("series", table, id, time, keep=named)
    panel, ending = as_panel("series", rows)
    settings = plain({name: value for name, value in options.items() if value is not None})
    settings["drivers"] = rows.form.positions("drivers", drivers)
    settings["expected_periods"] = ending.shared.expected_periods()
    searching = _core.PanelSearch(panel, settings, only, progress, threads)
    forecasts = []
    if executor is not None:
        pool = Pool(executor, (panel, settings, only and only.to_file({}).to_bytes()))
        done = dict(pool.completed(_evaluate, range(searching.methods())))
        forecasts = [done[method] for method in sorted(done)]
    core, tested, summary = searching.finish(forecasts, threads)
    return Searched(PanelModel(core, ending, None if only else options), tested, summary)


def _evaluate(recipe: bytes, method: int) -> Any:
    return _search_of(recipe).evaluate(method)


@functools.lru_cache(maxsize=1)
def _search_of(recipe: bytes) -> Any:
    panel, settings, only = pickle.loads(recipe)
    only = only and _core.Forecaster.from_file(_core.ModelFile.from_bytes(only))
    return _core.PanelSearch(panel, settings, only, None, 0)


def _forecast_some(recipe: bytes, first: int) -> Any:
    core, steps, panel, future = _forecast_of(recipe)
    some = future if future is None else future[first * steps :][: _SERIES_IN_A_TASK * steps]
    return core.forecast(steps, panel, some, first, _SERIES_IN_A_TASK)


@functools.lru_cache(maxsize=1)
def _forecast_of(recipe: bytes) -> tuple[Any, ...]:
    model, *others = pickle.loads(recipe)
    return _core.PanelForecaster.from_file(_core.ModelFile.from_bytes(model)), *others
