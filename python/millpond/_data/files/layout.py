"""Tells the header and the data from titles, comments, notes and empty rows."""

import collections
import dataclasses
import re

import numpy as np

from .cells import COMMENT_MARKS, Cells, Rows, not_starting_with
from .numbers import is_missing, looks_like_number
from .problems import TableError
from .times import looks_like_time

_SUMMARY_ROW = re.compile(r"(grand )?(total|sum|mean|average)s?\b", re.IGNORECASE)
_FAILED_FORMULAS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
_UNIT_CELL = re.compile(r"\W*|[\[(].*[\])]|°.|\w{1,3}/\w{1,2}")


@dataclasses.dataclass
class Column:
    name: str
    number: int
    """Its place in the file, counting from 1."""
    cells: list[str]
    lines: Rows
    is_named: bool

    def place(self, row: int) -> str:
        return f"row {self.lines[row]}, column {self.name!r}"


def find_columns(rows: Cells, missing: list[str], notes: list[str]) -> list[Column]:
    """The columns that hold anything. What was skipped is added to `notes`."""
    every = np.arange(len(rows.widths))
    firsts = rows.column(0, every)
    doubtful = not_starting_with("0123456789-", firsts)
    blank = [i for i in doubtful if not (firsts[i].strip() or _has_content(rows[i], rows))]
    filled = np.delete(every, blank)
    content = np.delete(every, blank + [i for i in doubtful if _is_comment(firsts[i])])
    sample = [rows[i] for i in content[len(content) // 3 :][:200]]
    if not sample:
        raise TableError("it has no rows of data")
    width = collections.Counter(map(len, sample)).most_common(1)[0][0]
    data_columns = [
        c for c in range(width) if _holds_data([row[c] for row in sample if c < len(row)])
    ]
    if not data_columns:
        raise TableError(
            "no column of it holds numbers; if the separator is unusual, give --delimiter"
        )
    shape = _Shape(width, data_columns, missing)

    start, header_at = shape.find_start(rows, content)
    if header_at is None:
        header_at = _commented_header(rows, filled[filled < content[start]], width)
    end = len(content)
    while start < end - 1 and not re.search(r"\w", "".join(rows[content[start]])):
        start += 1
    while end > start and shape.is_footer(rows[content[end - 1]]):
        end -= 1
    header = None if header_at is None else rows[header_at]
    body = content[start:end]
    if header and shape.is_text(header):
        repeats = [i for i in body[firsts[body] == header[0]] if rows[i] == header]
        body = body[~np.isin(body, repeats)]
    if not body.size:
        raise TableError("it has no rows of data")

    if skipped := len(filled) - len(body) - (header is not None):
        notes.append(f"skipped {skipped} title, comment or note rows")
    if empty := body[-1] - body[0] + 1 - np.sum((body[0] <= filled) & (filled <= body[-1])):
        notes.append(f"skipped {empty} empty rows")
    if header is None:
        notes.append("found no header row")
    return _columns(rows, body, _names(header, width, rows.delimiter))


def _has_content(row: list[str], cells: Cells) -> bool:
    # A lone "" is how a missing value is written in a one-column file.
    return bool("".join(row).strip()) or (row == [""] and cells.delimiter == " ")


def _is_comment(first_cell: str) -> bool:
    is_value = is_missing(first_cell) or first_cell in _FAILED_FORMULAS
    return first_cell.startswith(COMMENT_MARKS) and not is_value


def _is_data(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_time(cell) or cell in _FAILED_FORMULAS


def _holds_data(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return bool(present) and 2 * sum(map(_is_data, present)) >= len(present)


@dataclasses.dataclass
class _Shape:
    """What a row of data looks like in this table."""

    width: int
    data_columns: list[int]
    missing: list[str]

    def _counts(self, row: list[str]) -> tuple[int, int]:
        """How many cells hold data, and how many hold text, where data belongs."""
        cells = [row[c].strip() for c in self.data_columns if c < len(row)]
        present = [cell for cell in cells if not is_missing(cell) and cell not in self.missing]
        data = sum(map(_is_data, present))
        return data, len(present) - data

    def is_text(self, row: list[str]) -> bool:
        data, text = self._counts(row)
        return data == 0 and text > 0

    def is_footer(self, row: list[str]) -> bool:
        first = next(cell for cell in [*row, "."] if cell.strip())
        is_prose = self.width > 1 or len(row) > 1 or bool(re.search("[ :]", first.strip()))
        return (
            (self.is_text(row) and is_prose)
            or bool(_SUMMARY_ROW.match(first))
            or (len(row) != self.width and self._counts(row[:1]) == (0, 1))
        )

    def find_start(self, rows: Cells, content: Rows) -> tuple[int, int | None]:
        """The place in `content` of the first row of data, and the row of the header."""
        run = 0
        for end, i in enumerate(content, start=1):  # noqa: B007
            run = run + 1 if self._counts(rows[i])[1] == 0 and len(rows[i]) >= self.width else 0
            if run == 3:
                break
        start = end - run
        if run and _is_numbered_header(rows[content[start]]):
            return start + 1, content[start]
        for place in reversed(range(start)):
            row = rows[content[place]]
            if self.is_text(row) or _is_numbered_header(row):
                is_units = place > 0 and self._is_units(row, rows[content[place - 1]])
                header = content[place - is_units]
                return place + 1, header if self._could_be_header(rows[header]) else None
        return (
            (1, content[0])
            if start > 0
            and len(rows[content[0]]) >= self.width
            and self._counts(rows[content[0]][:1]) == (0, 1)
            else (0, None)
        )

    def _is_units(self, row: list[str], above: list[str]) -> bool:
        """Under a full row of names, one cell that can only be a unit settles it."""
        marks = [_UNIT_CELL.fullmatch(cell.strip()) for cell in row]
        has_names = self.is_text(above) and len({*map(str.strip, above)} - {""}) == self.width
        return all(marks) or (has_names and any(marks))

    def _could_be_header(self, row: list[str]) -> bool:
        return (
            sum(bool(cell.strip()) for cell in row) >= len(self.data_columns) - 1
            and len(row) >= self.width - 1
        )


def _is_numbered_header(row: list[str]) -> bool:
    """As pandas writes for unnamed columns (0, 1, 2), or as in Year, 1, 2, ... 12."""
    counted = [str(i) for i in range(len(row))]
    if len(row) < 2:
        return False
    return row == counted or (
        not _is_data(row[0])
        and (row[1:] == counted[:-1] or (len(row) > 3 and row[1:] == counted[1:]))
    )


def _commented_header(rows: Cells, before: Rows, width: int) -> int | None:
    """NumPy and gnuplot put the names in the last comment."""
    if (
        before.size
        and _is_comment((row := rows[before[-1]])[0])
        and len(_uncommented(row)) == width
    ):
        return int(before[-1])
    return None


def _uncommented(row: list[str]) -> list[str]:
    first = row[0].lstrip("#%/ ") if _is_comment(row[0]) else row[0]
    return row[1:] if row[0] in COMMENT_MARKS else [first, *row[1:]]


def _names(header: list[str] | None, width: int, delimiter: str | None) -> list[str]:
    if header is None:
        return [""] * width
    names = [
        re.sub(r"^'(?=[=+\-@])", "", " ".join(name.split()))
        for name in (header if header[0] == "#" and len(header) == width else _uncommented(header))
    ]
    if delimiter == " " and width == 1:
        return [" ".join(names)]
    if delimiter == " " and len(names) > width:
        raise TableError(
            f"its header has {len(names)} words for {width} columns; quote names that hold spaces"
        )
    if len(names) == 1 and width == 2 and delimiter == ",":
        raise TableError(
            "its header names one column but its rows hold a comma; if that is a decimal "
            "comma, give --decimal , and otherwise name both columns"
        )
    if delimiter == " " and len(names) == width - 1:  # R leaves its row names without one
        return ["", *names]
    return names + [""] * (width - len(names))


def _columns(rows: Cells, body: Rows, names: list[str]) -> list[Column]:
    width = len(names)
    for i in body[rows.widths[body] != width]:
        if "".join(rows[i][width:]).strip() or (rows.delimiter == " " and i != body[-1]):
            raise TableError(f"row {i + 1} has {len(rows[i])} cells where the others have {width}")
    lines = body + 1
    columns: list[Column] = []
    for c, name in enumerate(names):
        cells = rows.column(c, body).tolist()
        if not name and not any(cells):
            continue
        label = name or f"column_{c + 1}"
        if any(other.name == label for other in columns):
            label = f"{label}_{c + 1}"
        columns.append(Column(label, c + 1, cells, lines, bool(name)))
    return columns
