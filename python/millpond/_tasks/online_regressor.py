import dataclasses
from typing import Literal

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._base.settings import plain
from .._data.door import Data, paired
from .._data.form import Form, Rows
from .._data.live import Live
from .._reservoirs.esn import ESN
from .._reservoirs.reservoir import Reservoir, require_reservoir
from .readout import Readout

_NO_TARGET = np.empty(0)


class OnlineRegressor(Live):
    """A reservoir whose readout learns at every step. Saving keeps its place in the stream.

    Inputs that are far from order 1 are scaled as they come.

    Args:
        inputs, outputs: Numbers of channels.
        rule: "rls" is recursive least squares. "lms" is least mean squares, with the step divided
            by the features' squared length.
        forgetting: For RLS, each step's weight relative to the next. It stays stable however long
            it runs, since the ridge that is forgotten is put back.
        ridge: For RLS.
        rate: For LMS, the share of each error that is corrected.
        feedback: The reservoir also reads the last output. With RLS, that is FORCE learning, and
            `inputs` may be 0.

    >>> model = OnlineRegressor(ESN(50), inputs=1, outputs=1, forgetting=0.999)
    >>> for t in range(300):
    ...     output = model.step(np.sin(t / 5), target=np.cos(t / 5))
    >>> bool(abs(output[0] - np.cos(t / 5)) < 0.01)
    True
    """

    _core_class = _core.OnlineRegressor

    @suggesting
    def __init__(
        self,
        reservoir: Reservoir | None = None,
        inputs: int = 1,
        outputs: int = 1,
        *,
        rule: Literal["rls", "lms"] = "rls",
        forgetting: float = 1.0,
        ridge: float = 1e-4,
        rate: float = 0.1,
        feedback: bool = False,
    ) -> None:
        reservoir = ESN() if reservoir is None else reservoir
        require_reservoir(reservoir)
        settings = plain({"rule": rule, "forgetting": forgetting, "ridge": ridge, "rate": rate})
        self._core = _core.OnlineRegressor.create(
            plain(reservoir), inputs, outputs, settings, feedback
        )
        self._start()

    def step(self, input: Data = (), target: Data | None = None) -> Array:
        """The output for one more input row. Given a target with no NaN, it then learns from it."""
        with self._lock:
            output: Array = self._core.step(
                self._row("input", input),
                _NO_TARGET if target is None else self._row("target", target),
            )
        return output

    def run(self, inputs: Data | int, targets: Data | None = None) -> Rows:
        """A step for each row. With no inputs, give the number of steps."""
        with self._lock:
            table = self._table(
                "input", np.empty((inputs, 0)) if isinstance(inputs, int) else inputs
            )
            wanted = None
            if targets is not None:
                table, wanted = paired(
                    ("inputs", "targets"), table, self._table("target", targets), gaps=True
                )
            outputs = self._core.run(table.values, wanted)
        return table.beside(
            outputs, dataclasses.replace(self._forms.get("target", Form()), is_flat=False)
        )

    @property
    def readout(self) -> Readout:
        """A copy of the readout as it stands."""
        with self._lock:
            return Readout._wrap(self._core.readout())
