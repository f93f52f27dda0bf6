"""From a file of any kind to its columns, and from those to their values."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ... import _core
from ..._base.arrays import Array
from ..columns.column import Column
from ..columns.numbers import Notation, is_missing, looks_like_number, marks_proved, raw_chunks
from ..columns.parts import are_years
from ..problems import TableError
from . import typed
from .delimited import text_cells
from .layout import find_columns
from .options import Options
from .source import ZIP, Bytes

NUMPY = b"\x93NUMPY"
_TYPED_READERS = {
    NUMPY: typed.numpy_columns,
    b"MATLAB 5.0 MAT": typed.matlab_columns,
    b"MATLAB 7.3 MAT": typed.matlab_columns,
    b"PAR1\x15": typed.parquet_columns,
    b"ARROW1\0": typed.parquet_columns,
}
_ROW_NUMBER_NAME = re.compile(r"Unnamed: \d+|index|#", re.IGNORECASE)
_SENTINEL = re.compile(r"-9{2,}\.[09]+|9{3,}\.[09]+|-?(1|9\.9\d*)e\+[23]\d")


def read_columns(data: Bytes, options: Options, notes: list[str]) -> list[Column]:
    """Less any row numbers. How they were read is added to `notes`."""
    delimiter = None
    if readers := [read for magic, read in _TYPED_READERS.items() if data[: len(magic)] == magic]:
        columns = readers[0](data, options, notes)
    else:
        if data[:4] == ZIP:
            cells = typed.workbook_cells(data, options.sheet)
        elif data[:4] == b"\xd0\xcf\x11\xe0":
            raise TableError("it is an .xls workbook, or has a password", "save it as plain .xlsx")
        else:
            cells = text_cells(data, options.delimiter, options.decimal)
        notes.append(cells.form)
        columns, delimiter = find_columns(cells, options.missing, notes), cells.delimiter
    if not columns or not len(columns[0]):
        raise TableError("it has no rows of data")
    notation = Notation(options.decimal or _decimal_mark(columns, delimiter), options.missing)
    if notation.decimal == ",":
        notes.append("decimal commas")
    for column in columns:
        column.notation = notation
    has_header = any(column.is_named for column in columns)
    while has_header and len(columns) > 1 and options.time is None and _is_row_numbers(columns[0]):
        notes.append("left out a column of row numbers")
        columns = columns[1:]
    return columns


def _decimal_mark(columns: list[Column], delimiter: str | None) -> str:
    """The mark that a number in the table proves, or the only one that makes sense."""
    texts = [column for column in columns if column.text is not None]
    proved = marks_proved(cell for c in texts if c.typed is None for cell in c.sample)
    marked: list[tuple[Column, int, str]] = []
    for column in [] if proved else texts:
        is_numeric = any(looks_like_number(cell) or is_missing(cell) for cell in column.sample)
        if is_numeric and _may_have_marks(column):
            has_mark = pc.or_(*(pc.match_substring(column.text, mark) for mark in ".,"))
            rows = pc.indices_nonzero(has_mark).to_numpy().astype(np.intp)[:2000]
            marked += zip([column] * len(rows), rows, column.at(rows), strict=True)
    if proved := proved or marks_proved(cell for _, _, cell in marked):
        return max(".,", key=proved.count)
    # What is left looks like 1,234 or 1.234: a thousand or so, or about one.
    for column, row, cell in marked:
        if not looks_like_number(cell) or not re.search(r"[.,]\d{3}\D*$", cell):
            continue
        mark = "," if "," in cell else "."
        is_usual = delimiter == ";" if mark == "," else delimiter != ";"
        always_there = all(mark in text or is_missing(text) for text in column.cells.to_pylist())
        if (mark == "." and (is_usual or always_there)) or (is_usual and always_there):
            return mark
        raise TableError(
            f"{column.quote(row)}, where the mark could set off decimals or thousands",
            "say which marks decimals with --decimal . or --decimal ,",
        )
    return "."


def _may_have_marks(column: Column) -> bool:
    texts = (text.tobytes() for _, text in raw_chunks(column.text))
    return any(b"." in text or b"," in text for text in texts)


def _is_row_numbers(column: Column) -> bool:
    """Whether this is the index that pandas or R wrote beside the data."""
    if column.is_named and not _ROW_NUMBER_NAME.fullmatch(column.name):
        return False
    if not all(cell.isdigit() for cell in column.sample):
        return False
    numbers = column.numbers.values
    is_small = numbers.max() < 1e5 + 2 * len(numbers)
    return bool(is_small and pd.Index(numbers).is_unique and not are_years(numbers))


def place_of(wanted: str, names: list[str]) -> int:
    """By name, else by name in any case."""
    wanted = unicodedata.normalize("NFC", wanted)
    alike = [name for name in names if name.lower() == wanted.lower()]
    try:
        return int(_core.find_name("column", alike[0] if len(alike) == 1 else wanted, names))
    except ValueError as error:
        raise TableError(str(error)) from None


def pick(columns: list[Column], wanted: str) -> Column:
    """By name, else by number."""
    wanted, names = wanted.strip(), [column.name for column in columns]
    numbered = [c for c in columns if str(c.number) == wanted and wanted not in names]
    return numbered[0] if numbered else columns[place_of(wanted, names)]


def values_of(columns: list[Column], options: Options, notes: list[str]) -> pd.DataFrame:
    """Columns of words are left out, unless they were asked for."""
    values = {}
    for column in columns:
        numbers = numbers_of(column, options)
        if numbers is not None and (options.wide or not np.isnan(np.fmax.reduce(numbers))):
            values[column.name] = numbers
        elif options.columns:
            raise TableError(f"the column {column.name!r} holds no numbers")
        else:
            notes.append(f"left out {column.name!r}, which holds no numbers")
    if not values:
        raise TableError("it has no column of numbers to forecast")
    return pd.DataFrame(values, copy=False)


def numbers_of(column: Column, options: Options) -> Array | None:
    """With NaN where a value is missing. None for a column of words."""
    values, unread = column.numbers
    if unread.size:
        if np.isnan(values).all():
            return None
        cell = column.at(unread[:1])[0]
        if re.fullmatch(r"-?[\d.,]+ ?[a-z*]{1,2}", cell):
            raise TableError(
                f"{column.quote(unread[0])}, a number with a flag or a unit", "take those off"
            )
        raise TableError(
            f"{column.place(unread[0])} holds the text {cell!r} among numbers",
            f"if it marks a missing value, give --missing {cell!r}",
        )
    extremes = np.fmin.reduce(values), np.fmax.reduce(values)
    if options.id and not options.missing and np.isinf(extremes).any():
        return values  # so that one bad series does not stop the others
    if np.isinf(extremes).any() and not any("inf" in text.lower() for text in options.missing):
        row = int(np.isinf(values).argmax())
        raise TableError(f"{column.place(row)} is infinite", "to leave it out, give --missing inf")
    if options.missing:
        codes = pd.to_numeric([text.replace(",", ".") for text in options.missing], errors="coerce")
        return np.where(np.isin(values, codes) | np.isinf(values), np.nan, values)
    for extreme in extremes:
        _refuse_sentinel(column, values, float(extreme))
    return values


def _refuse_sentinel(column: Column, values: Array, extreme: float) -> None:
    """Stops at a value such as -99.99 that lies far outside the rest of its column."""
    is_code = _SENTINEL.fullmatch(repr(extreme)) is not None
    if not (is_code or extreme == -1):
        return
    rest, count = values[(values != extreme) & ~np.isnan(values)], np.sum(values == extreme)
    if rest.size < 5:
        return
    is_apart = np.abs(rest - extreme).min() > (0.1 if count > 1 else 0.5) * np.ptp(rest)
    is_only_negative = extreme < 0 <= rest.min() and np.ptp(rest) > 20
    if (is_apart or is_only_negative) if is_code else (is_only_negative and count > 2):
        raise TableError(
            f"{column.place(int(np.argmax(values == extreme)))} holds {extreme:g}, which looks "
            "like a code for a missing value",
            f"give --missing={extreme:g} if it is, or --missing none if it is real",
        )
