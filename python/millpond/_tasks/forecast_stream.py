from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.settings import plain
from .._data.door import Data, as_step, as_table
from .._data.form import Form, Rows
from .._data.live import Live
from .._data.series import Ending
from .._data.table import Table
from . import origins
from .physics import Hybrid


class ForecastStream(Hybrid, Live):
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
    _ending: Ending
    _bare_steps = 0  # taken since that ending, whose times are only worked out when needed

    @classmethod
    def _at(cls, core: Any, ending: Ending, training: Form) -> Self:
        live = cls._wrap(core)
        live._ending = ending
        live._forms["row"] = training if training.columns else ending.form
        return live

    def step(self, row: Data | Mapping[str, float]) -> Array:
        """Take an observed row, with NaN for a gap, and return what had been expected of it.

        The row has the training columns, and the result all but the drivers. It is NaN if the
        prediction blew up.
        """
        with self._lock:
            given = as_step("row", row, self._forms["row"], self._core.inferred)
            if isinstance(given, Table):
                if len(given.values) != 1:
                    raise ValueError(f"step takes one row, got {len(given.values)}; use run")
                return np.asarray(self._take(given)[0])
            expected: Array = self._core.step(given)
            self._bare_steps += 1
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
    def time(self) -> Hashable | None:
        """Of the last row taken; None if its rows have no times."""
        with self._lock:
            ending = self._now()
        return ending.time_at(0)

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

    def _now(self) -> Ending:
        self._ending, self._bare_steps = self._ending.later(self._bare_steps), 0
        return self._ending

    def _take(self, table: Table) -> Array:
        rows, places, ending = self._now().followed_by("rows", table)
        clock = self._ending.clock(len(rows))
        core = self._core if clock.moves else self._core.copy()
        expected: Array = clock.back(core.run(clock.onto(rows)))[places]
        self._ending = ending
        return expected

    def _notes(self) -> dict[str, Any]:
        return super()._notes() | {
            "ending": self._now().to_notes(),
            "has_physics": bool(self._physics),
        }

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        live = super()._from_file(file)
        live._ending = Ending.from_notes((file.notes or {}).get("ending", {}))
        live._forms.setdefault("row", Form())
        return live
