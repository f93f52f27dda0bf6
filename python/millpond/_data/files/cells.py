"""From a file's bytes to rows of text cells."""

import csv
import io
import re
import shlex
import unicodedata
import zipfile
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .problems import TableError

_DELIMITER_NAMES = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas", " ": "spaces"}
COMMENT_MARKS = ("#", "%", "//")
Rows = NDArray[np.intp]


class Cells:
    """Row i is line i + 1 of the file, unless a quoted cell spans lines.

    The cells lie in one array, since a million small lists would keep the garbage collector busy.
    """

    def __init__(self, rows: Iterable[Iterable[str]], form: str, delimiter: str | None) -> None:
        self.form, self.delimiter = form, delimiter
        cells: list[str] = []
        starts = [0]
        for row in rows:
            cells += row
            starts.append(len(cells))
        cells.append("")
        self._cells = np.fromiter(cells, dtype=object, count=len(cells))
        self._starts = np.array(starts)
        self.widths = np.diff(self._starts)

    def __getitem__(self, row: int) -> list[str]:
        return list(self._cells[self._starts[row] : self._starts[row + 1]])

    def column(self, place: int, rows: Rows) -> NDArray[np.object_]:
        """With an empty cell where a row is too short."""
        return self._cells[np.where(place < self.widths[rows], self._starts[rows] + place, -1)]


def not_starting_with(marks: str, cells: list[str] | NDArray[np.object_]) -> Rows:
    """The places of such cells. It quickly finds the few that need a closer look."""
    return np.flatnonzero(~np.isin(np.array(cells, dtype="U1"), list(marks)))


def decode(data: bytes) -> tuple[str, str]:
    """The text, with newlines as line ends and composed accents, and the name of its encoding."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = io.IncrementalNewlineDecoder(None, True).decode(decoded.unicode_markup or "", True)
    if "\0" in text:
        raise TableError("it is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark")
    return unicodedata.normalize("NFC", text), str(decoded.original_encoding).upper()


def text_cells(data: bytes, delimiter: str | None, decimal: str | None) -> Cells:
    text, encoding = decode(data)
    lines = text.rstrip("\x1a").split("\n")
    delimiter = delimiter or _sniff(lines, [d for d in ";\t|," if d != decimal])
    form = f"{encoding} text with {_DELIMITER_NAMES.get(delimiter, repr(delimiter))}"
    if delimiter == " ":
        return Cells(map(_words if '"' in text else str.split, lines), form, delimiter)
    reader = csv.reader(
        (line + "\n" for line in lines) if '"' in text else lines,
        delimiter=delimiter,
        skipinitialspace=True,
    )
    try:
        return Cells(reader, form, delimiter)
    except csv.Error as error:
        raise TableError(f"line {reader.line_num} is not valid CSV: {error}") from None


def _words(line: str) -> list[str]:
    is_quoted = line.count('"') in (2, 4, 6, 8) and "'" not in line
    return shlex.split(line) if is_quoted else line.split()


def _sniff(lines: list[str], delimiters: list[str]) -> str:
    """Asks about lines from the middle, away from titles and notes."""
    middle = lines[len(lines) // 3 :][:200]
    sample = [
        re.sub('"[^"]*"', "x", line)
        for line in middle
        if re.search(r"\d", line) and not line.startswith(COMMENT_MARKS)
    ]
    sniffer = csv.Sniffer()
    sniffer.preferred = delimiters
    try:
        return sniffer.sniff("\n".join(sample[:20]).replace("'", ""), "".join(delimiters)).delimiter
    except csv.Error:  # none recurs, so there is one column or they are aligned with spaces
        return " "


def workbook_cells(data: bytes, sheet: str | None) -> Cells:
    import openpyxl

    try:
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise TableError(f"it is not an .xlsx workbook: {error}") from None
    with_numbers = [
        page.title
        for page in book.worksheets
        if page.sheet_state == "visible"
        and sum(any(re.search(r"\d", str(v)) for v in row) for row in page.values) > 3
    ]
    if sheet is None and len(with_numbers) > 1:
        raise TableError(f"it has several sheets, {with_numbers}; choose one with --sheet")
    sheet = sheet or (with_numbers or book.sheetnames)[0]
    if sheet not in book.sheetnames:
        raise TableError(f"it has no sheet {sheet!r}; it has {book.sheetnames}")
    rows = [["" if value is None else str(value) for value in row] for row in book[sheet].values]
    return Cells(rows, f"the sheet {sheet!r} of a workbook", None)
