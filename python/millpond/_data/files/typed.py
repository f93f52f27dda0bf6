"""Files whose cells have types: workbooks, and NumPy, MATLAB, Parquet and Arrow files."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import as_matrix
from ..columns.column import Column, as_text
from ..frames import index_columns
from ..problems import TableError
from .cells import Cells
from .options import Options
from .source import Bytes, choose


@contextlib.contextmanager
def _blaming_the_file(kind: str) -> Iterator[None]:
    """These libraries have no one type of error for a damaged file."""
    try:
        yield
    except (TableError, MemoryError):
        raise
    except Exception as error:
        raise TableError(f"it is not {kind} that can be read: {error}") from None


def workbook_cells(data: Bytes, sheet: str | None) -> Cells:
    import openpyxl

    with _blaming_the_file("an .xlsx workbook"), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    with_numbers = [
        page.title
        for page in book.worksheets
        if page.sheet_state == "visible"
        and sum(any(re.search(r"\d", str(v)) for v in row) for row in page.values) > 3
    ]
    sheet = choose(
        "sheets", book.sheetnames if sheet else with_numbers or book.sheetnames[:1], sheet
    )
    values = list(book[sheet].values)
    rows = {place: list(map(as_text, row)) for place, row in enumerate(values)}
    return Cells([], rows, f"the sheet {sheet!r} of a workbook", typed=values)


def numpy_columns(data: Bytes, options: Options, notes: list[str]) -> list[Column]:
    notes.append("a NumPy array")
    with _blaming_the_file("a NumPy array"):
        array = np.load(io.BytesIO(data), allow_pickle=False)
        if array.dtype.names:
            return _frame_columns(pd.DataFrame(array))
        return _matrix_columns(as_matrix("the array", array), options)


def matlab_columns(data: Bytes, options: Options, notes: list[str]) -> list[Column]:
    """One matrix, or every vector of the greatest length. Fields of a struct count as variables."""
    import scipy.io

    if data[:10] == b"MATLAB 7.3":
        raise TableError("it is a MATLAB 7.3 file", "save it again with the option '-v7'")
    with _blaming_the_file("a MATLAB file"):
        arrays = dict(_numeric_variables(scipy.io.loadmat(io.BytesIO(data), simplify_cells=True)))
    if any(array.dtype.kind == "c" for array in arrays.values()) and not options.sheet:
        raise TableError("it holds complex numbers", "save their two parts as real ones")
    vectors = {name: array for name, array in arrays.items() if array.ndim == 1}
    if (
        not options.sheet
        and len(vectors) == len(arrays)
        and len(set(map(len, arrays.values()))) == 1
    ):
        notes.append("the vectors of a MATLAB file")
        return _frame_columns(pd.DataFrame(vectors))
    name = choose("arrays of numbers", list(arrays), options.sheet)
    notes.append(f"the variable {name!r} of a MATLAB file")
    with _blaming_the_file("a table"):
        return _matrix_columns(as_matrix(name, arrays[name]), options)


def _numeric_variables(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _numeric_variables(value, f"{prefix}{name}.")
        elif _is_numeric(value) and not name.startswith("__"):
            yield prefix + name, value


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biufc" and value.size > 1


def parquet_columns(data: Bytes, options: Options, notes: list[str]) -> list[Column]:
    is_parquet = data[:4] == b"PAR1"
    notes.append(kind := "a Parquet file" if is_parquet else "an Arrow file")
    with _blaming_the_file(kind):
        return _frame_columns(
            (pd.read_parquet if is_parquet else pd.read_feather)(io.BytesIO(data))
        )


def _matrix_columns(matrix: Any, options: Options) -> list[Column]:
    if options.transpose is None and len(matrix) < 20 and matrix.shape[1] > 5 * len(matrix):
        raise TableError(
            f"its shape is {matrix.shape}, so time may run along its rows",
            "give --transpose if so, or --no-transpose",
        )
    if matrix.shape[1] > 100_000 and not options.transpose:
        raise TableError(
            f"it has {matrix.shape[1]} columns", "give --transpose if each row is a series"
        )
    lines = np.arange(len(matrix))
    return [
        Column(f"column_{c + 1}", c + 1, typed=pd.Index(matrix[:, c]), lines=lines, is_named=False)
        for c in range(matrix.shape[1])
    ]


def _frame_columns(frame: pd.DataFrame) -> list[Column]:
    columns = index_columns(frame) + [
        Column.of(str(name), 0, cells) for name, cells in frame.items()
    ]
    for number, column in enumerate(columns, start=1):
        column.name = "time" if column.name is None else column.name
        column.number, column.lines = number, np.arange(len(frame))
    return columns
