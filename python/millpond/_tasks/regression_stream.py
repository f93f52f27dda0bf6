from collections.abc import Mapping

from .. import _core
from .._base.arrays import Array
from .._data.door import Data
from .._data.form import Form, Rows
from .._data.live import Live


class RegressionStream(Live):
    """A fitted regressor's place in one sequence, from `Regressor.stream`.

    Rows give the same bits however they are divided among calls. Saving keeps its place.
    """

    _core_class = _core.RegressionStream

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
