"""Data inside the door."""

import dataclasses
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array
from .form import Form, Rows

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True)
class Table:
    """
    Attributes:
        values: (time, channels), oldest row first.
        times: Distinct and rising: numbers, durations or dates. None if the rows have none.
        order: Which of the rows that came each one is. None if they came in this order.
        source: What came, as a pandas DataFrame.
    """

    values: Array
    form: Form = dataclasses.field(default_factory=Form)
    times: "pd.Index | None" = None
    order: NDArray[np.intp] | None = None
    source: "pd.DataFrame | None" = None

    def as_they_came(self, rows: Array) -> Array:
        """A result for each row, back in the order of the rows that came."""
        return rows if self.order is None else rows[np.argsort(self.order)]

    def beside(self, rows: Array, form: Form) -> Rows:
        """A result for each row, with this table's library and index, and `form`'s columns."""
        rows = self.as_they_came(rows)
        if self.source is None:
            return cast(Rows, rows[:, 0] if form.is_flat else rows)
        from .results import beside_rows

        return beside_rows(self.source, self.form, rows, form)

    def with_values(self, rows: Array) -> Rows:
        """What came, with other values. An array is then (time, channels)."""
        if self.source is None:
            return cast(Rows, rows)
        from .results import replacing_values

        return replacing_values(self.source, self.form, self.as_they_came(rows))
