import dataclasses
import datetime
import decimal
import functools
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..form import storable_name
from .numbers import Notation, Numbers, parse_numbers

Rows = NDArray[np.intp]
_REAL = (int, float, np.integer, np.floating, np.bool_, decimal.Decimal)


@dataclasses.dataclass(eq=False)
class Column:
    """Cells that are text, or typed. In a spreadsheet they may be either, row by row.

    Attributes:
        number: Its place in the table, counting from 1.
        text: Empty where a cell is typed.
        typed: Numbers, dates, periods or durations. NaN where a cell is text.
        lines: The row of the file that each cell is in, counting from 0.
    """

    name: Any
    number: int
    text: pa.ChunkedArray | None = None
    typed: pd.Index | None = None
    lines: Rows | None = None
    is_named: bool = True
    notation: Notation = dataclasses.field(default_factory=Notation)

    @classmethod
    def of(cls, name: Any, number: int, cells: Any, **details: Any) -> Self:
        """From a pandas Series or Index, or an array, of any type."""
        name, values = (
            storable_name(name),
            cells if isinstance(cells, pd.Index) else pd.Index(cells),
        )
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = pd.Index(np.asarray(values))
        if isinstance(values.dtype, pd.ArrowDtype):
            values = pd.Index(pa.array(values).to_pandas(date_as_object=False))
        if values.dtype == object:
            values = values.infer_objects()
        if values.dtype.kind in "biufMm" or isinstance(values, pd.PeriodIndex):
            return cls(name, number, typed=values, **details)
        if values.inferred_type == "string":
            text = pa.chunked_array(pa.table({"": values.fillna("")})[0].cast(pa.string()))
            return cls(name, number, text=text, **details)
        numbers = pd.Index([float(v) if isinstance(v, _REAL) else np.nan for v in values], "f8")
        text = pa.chunked_array(
            [["" if isinstance(v, _REAL) else as_text(v) for v in values]], "utf8"
        )
        return cls(name, number, text, numbers if numbers.notna().any() else None, **details)

    def __len__(self) -> int:
        return len(self.typed if self.text is None else self.text)  # type: ignore[arg-type]

    @property
    def is_dated(self) -> bool:
        """Whether its type is one of times."""
        return self.typed is not None and self.typed.dtype.kind not in "biuf"

    @functools.cached_property
    def numbers(self) -> Numbers:
        if self.is_dated:
            return Numbers(np.full(len(self), np.nan), np.arange(len(self)))
        if self.typed is None:
            return parse_numbers(self.text, self.notation)
        values = self.typed.to_numpy(np.float64, na_value=np.nan)
        if self.text is None:
            return Numbers(values, np.arange(0))
        parsed = parse_numbers(self.text, self.notation)
        return Numbers(np.where(np.isnan(values), parsed.values, values), parsed.unread)

    @functools.cached_property
    def cells(self) -> pa.ChunkedArray:
        """All as trimmed text."""
        if self.typed is None:
            return pc.utf8_trim_whitespace(self.text)
        return pa.chunked_array([self.at(np.arange(len(self)))], "utf8")

    def at(self, rows: Rows) -> list[str]:
        """Some cells as trimmed text."""
        texts = [""] * len(rows) if self.text is None else [self.text[r].as_py() for r in rows]
        typed = [None] * len(rows) if self.typed is None else self.typed[rows]
        return [text.strip() or as_text(value) for text, value in zip(texts, typed, strict=True)]

    @functools.cached_property
    def sample(self) -> list[str]:
        """Cells from end to end."""
        return self.at(np.linspace(0, len(self) - 1, min(len(self), 50)).astype(np.intp))

    def place(self, row: int) -> str:
        where = f"{row} (counting from 0)" if self.lines is None else self.lines[row] + 1
        return f"row {where}, column {self.name!r}"

    def quote(self, row: int) -> str:
        return f"{self.place(row)} holds {self.at(np.array([row]))[0]!r}"


def as_text(value: Any) -> str:
    if isinstance(value, datetime.timedelta):
        return str(pd.Timedelta(value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value)
