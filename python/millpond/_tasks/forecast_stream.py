from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.settings import plain
from .._data.door import Data, as_table
from .._data.following import Following
from .._data.form import Form, Rows
from .._data.series import Ending
from . import origins
from .physics import Hybrid


class ForecastStream(Hybrid, Following):
    """A fitted forecaster's place in one series, from `Forecaster.stream`.

    No call costs more for what it has seen, and rows give the same bits however they are divided
    among calls. Saving keeps its place. Rows that have times must come after the last; any steps
    between are gaps.

    >>> import millpond as mp
    >>> series = mp.systems.lorenz(2100)
    >>> live = mp.Forecaster(mp.ESN(100)).fit(series[:2000]).stream()
    >>> bool(abs(live.run(series[2000:]) - series[2000:]).max() < 0.01)
    True
    """

    _core_class = _core.ForecastStream

    def step(self, row: Data | Mapping[str, float]) -> Array:
        """Take an observed row, with NaN for a gap, and return what had been expected of it.

        The row has the training columns, and the result all but the drivers. It is NaN if the
        prediction blew up.
        """
        expected: Array = self._step(row, self._core.inferred)
        return expected

    def run(self, rows: Data) -> Rows:
        """A step for each row."""
        with self._lock:
            table = as_table("rows", rows, self._forms["row"], optional=self._core.inferred)
            expected = self._take(table)
        form = Form() if table.source is None else table.form.only(self._core.outputs())
        return table.beside(expected, form)

    def forecast(self, steps: int, *, drivers: Data | None = None) -> Rows:
        """The next `steps` rows, as `Forecaster.forecast`. The stream stays where it is."""
        core, ending, future, times = self._ahead(steps, drivers)
        clock = ending.clock(plain(steps, "steps"))
        result = ending.continued(
            clock.back(core.forecast(clock.rows, future)), core.outputs(), times
        )
        if core.has_intervals():
            origins.remember(result, (core, future, ending))
        return result

    def sample(
        self, steps: int, paths: int = 500, *, drivers: Data | None = None, seed: int = 0
    ) -> Array:
        """Likely futures, as `Forecaster.sample`."""
        core, ending, future, _ = self._ahead(steps, drivers)
        clock = ending.clock(plain(steps, "steps"))
        values: Array = core.sample(clock.rows, plain(paths, "paths"), future, plain(seed, "seed"))
        return clock.back(values.reshape(len(values), clock.rows, len(core.outputs())), axis=1)

    def interval(self, forecast: Data, level: float = 0.9) -> tuple[Rows, Rows]:
        """The edges around one of its forecasts, as `Forecaster.interval`."""
        with self._lock:
            core, future, ending = origins.recall(forecast) or (
                self._core.copy(),
                None,
                self._now(),
            )
        table = as_table("forecast", forecast, self._forms["row"].only(core.outputs()))
        clock = ending.clock(len(table.values))
        future = future if future is not None and len(future) == clock.rows else None
        edges = core.interval(clock.onto(table.values), level, future)
        lower, upper = (table.with_values(clock.back(edge)) for edge in edges)
        return lower, upper

    @property
    def unseen(self) -> int:
        """The most rows for which any column has had only gaps, or values taken for outliers."""
        with self._lock:
            return int(np.max(self._core.unseen()))

    def _ahead(self, steps: int, drivers: Data | None) -> tuple[Any, Ending, Array | None, Any]:
        """A copy of where it stands, and the drivers for the next steps with any times they set."""
        with self._lock:
            core, ending = self._core.copy(), self._now()
        if drivers is None:
            return core, ending, None, None
        known = [c for c in range(core.channels()) if c not in core.outputs()]
        table = as_table("drivers", drivers, self._forms["row"].only(known))
        future, times = ending.ahead("drivers", table, plain(steps, "steps"))
        return core, ending, ending.clock(len(future)).onto(future), times

    def _notes(self) -> dict[str, Any]:
        return super()._notes() | {"has_physics": bool(self._physics)}
