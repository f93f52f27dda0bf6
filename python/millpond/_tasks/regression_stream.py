from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._data.door import Data
from .._data.form import Form, Rows
from .._data.live import Live
from .._data.table import Table


class RegressionStream(Live):
    """A fitted regressor's place in one sequence, from `Regressor.stream`.

    Rows give the same bits however they are divided among calls. Saving keeps its place. Rows
    that have times must come after the last that it was given.
    """

    _core_class = _core.RegressionStream
    _last_time: Any = None

    def step(self, input: Data | Mapping[str, float]) -> Array:
        """The output for one more input row."""
        with self._lock:
            output: Array = self._core.step(self._row("input", input))
        return output

    def run(self, inputs: Data) -> Rows:
        """A step for each row, in the form that the targets had."""
        with self._lock:
            table = self._table("input", inputs)
            outputs = self._core.run(table.values)
        return table.beside(outputs, self._forms.get("target", Form()))

    def _remembered(self, role: str, table: Table) -> Table:
        if table.times is not None and len(table.times):
            if self._last_time is not None and table.times[0] <= self._last_time:
                raise ValueError(
                    f"inputs must come after {self._last_time}, which has been taken, but start at "
                    f"{table.times[0]}"
                )
            if np.isfinite(table.values).all():  # or they are about to be refused
                self._last_time = table.times[-1]
        return super()._remembered(role, table)
