"""From delimited text to cells, by Arrow's parser."""

import collections
import contextlib
import csv
import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ... import _core
from ..problems import TableError
from .cells import Cells
from .source import Bytes, as_utf8

COMMENT_MARKS = ("#", "%", "//")
_DELIMITER_NAMES = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas", " ": "spaces"}
_SAMPLE_BYTES = 2**17
_END_BYTES = 2**15


def text_cells(data: Bytes, delimiter: str | None, decimal: str | None) -> Cells:
    data, encoding = as_utf8(data)
    sample = _sample(data)
    if not sample:
        raise TableError("it has no rows of data")
    delimiter = delimiter or _likeliest(sample, [d for d in ";\t|," if d != decimal])
    form = f"{encoding} text with {_DELIMITER_NAMES.get(delimiter, repr(delimiter))}"
    widths = (len(line.split(None if delimiter == " " else delimiter)) for line in sample)
    width = collections.Counter(widths).most_common(1)[0][0]
    has_quotes = data.find(b'"') >= 0
    if delimiter == " ":
        data = _core.single_spaced(data) or data
        if has_quotes:  # a lone "" is how a missing value is written in a file of one column
            data = re.sub(rb'(?m)^""(?=\r?$)', b"NA", data)
    elif has_quotes and re.search(spaced := re.escape(delimiter.encode()) + b' +"', data):
        data = re.sub(spaced, lambda _: f'{delimiter}"'.encode(), data)

    try:
        with contextlib.suppress(pa.ArrowInvalid, csv.Error):
            columns, odd = _rows(data, delimiter, width)
            # A stray quote shows as lines that made no row.
            if not has_quotes or _are_quotes_closed(data, len(columns[0]) + len(odd)):
                return Cells(columns, odd, form, delimiter)
        data = _with_whole_rows(bytes(data), delimiter, width)
        return Cells(*_rows(data, delimiter, width), form, delimiter)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise TableError(f"it is not valid CSV: {error}") from None


def _rows(
    data: Bytes, delimiter: str, width: int
) -> tuple[list[pa.ChunkedArray], dict[int, list[str]]]:
    """Threads cannot number odd rows, so the two ends, where titles and notes lie, go without."""
    cuts = [data.find(b"\n", _END_BYTES) + 1, data.rfind(b"\n", 0, -_END_BYTES) + 1]
    edges = [0, *(cuts if 0 < cuts[0] < cuts[1] else []), len(data)]
    tables: list[pa.Table] = []
    odd: dict[int, str] = {}
    before = 0

    def set_aside(row: Any) -> str:
        odd[before + row.number - 1] = row.text
        return "skip"

    for first, end in itertools.pairwise(edges):
        piece, before = pa.py_buffer(data)[first:end], sum(map(len, tables)) + len(odd)
        if first > 0 and end < len(data):
            with contextlib.suppress(pa.ArrowInvalid):
                tables.append(_parsed(piece, delimiter, width, None))
                continue
        tables.append(_parsed(piece, delimiter, width, set_aside))
    rows = (next(csv.reader([text], delimiter=delimiter)) for text in odd.values())
    return list(pa.concat_tables(tables).columns), dict(zip(odd, rows, strict=True))


def _parsed(
    text: pa.Buffer, delimiter: str, width: int, set_aside: Callable[[Any], str] | None
) -> pa.Table:
    names = list(map(str, range(width)))
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(
            column_names=names,
            use_threads=set_aside is None,
            block_size=2**26 if set_aside else 2**20,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.string())
        ),
    )


def _sample(data: Bytes) -> list[str]:
    """Lines with digits, away from titles and notes, and with their quoted cells blanked."""
    window = (
        data[:]
        if len(data) < 8 * _SAMPLE_BYTES
        else data[len(data) // 3 : len(data) // 3 + _SAMPLE_BYTES]
    )
    lines = [line for line in window.splitlines() if line.strip()]
    spread = lines[len(lines) * 2 // 5 :: 1 + len(lines) // 60]
    texts = [line.decode(errors="replace") for line in spread]
    with_digits = [t for t in texts if re.search(r"\d", t) and not t.startswith(COMMENT_MARKS)]
    return [re.sub('"[^"]*"', "x", text) for text in with_digits or texts]


def _likeliest(sample: list[str], delimiters: list[str]) -> str:
    """If none recurs, there is one column or they are aligned with spaces."""
    counts = {mark: [line.count(mark) for line in sample] for mark in delimiters}
    recurring = [mark for mark in delimiters if np.mean(np.array(counts[mark]) > 0) > 0.6]
    steady = [
        mark
        for mark in recurring
        if collections.Counter(counts[mark]).most_common(1)[0][1] > 0.6 * len(sample)
    ]
    return (steady or recurring or [" "])[0]


def _are_quotes_closed(data: Bytes, rows: int) -> bool:
    lines = np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1
    return bool(lines == rows) and data[data.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2 == 0


def _with_whole_rows(data: bytes, delimiter: str, width: int) -> bytes:
    """With a space for each line break in a quoted cell. Refuses a quote that swallows rows."""
    lines = data.splitlines()
    rows, end = [], 0
    for first in [number for number, line in enumerate(lines) if line.count(b'"') % 2]:
        if first < end:
            continue
        following = (lines[number].decode() + "\n" for number in range(first, len(lines)))
        reader = csv.reader(following, delimiter=delimiter, strict=True)
        try:
            inner_lines = [line for cell in next(reader) for line in cell.split("\n")[1:]]
        except csv.Error:
            inner_lines = None
        if inner_lines is None or any(_is_row(line, delimiter, width) for line in inner_lines):
            raise TableError(f"row {first + 1} opens a quote that it does not close")
        rows += [*lines[end:first], b" ".join(lines[first : first + reader.line_num])]
        end = first + reader.line_num
    return b"\n".join(rows + lines[end:])


def _is_row(line: str, delimiter: str, width: int) -> bool:
    cells = line.split(delimiter)
    return len(cells) >= width and any(re.fullmatch(r"[-+.,:/ T\d]*\d", cell) for cell in cells)
