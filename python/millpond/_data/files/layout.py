"""Tells the header and the data from titles, comments, notes and empty rows."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..columns.column import Column, Rows
from ..columns.numbers import is_missing, raw_chunks
from ..columns.times import is_time_name
from ..problems import TableError
from .cells import Cells
from .delimited import COMMENT_MARKS
from .row_shape import FAILED_FORMULAS, RowShape

_MOST_NOTE_ROWS = 2000
_MOST_HEADER_ROWS = 4


def find_columns(cells: Cells, missing: list[str], notes: list[str]) -> list[Column]:
    """The columns that hold anything. What was skipped is added to `notes`."""
    blank, comments = _without_content(cells)
    content = np.arange(len(cells))
    if blank.size or comments.size:
        content = np.delete(content, np.r_[blank, comments])
    if not content.size:
        raise TableError("it has no rows of data")
    pool = content if len(content) > 1 else np.union1d(content, comments)
    spread = np.unique(np.linspace(0.45 * len(pool), 0.95 * len(pool), 40).astype(int))
    shape = RowShape.of([cells[row] for row in pool[spread]], missing)
    # A mark may also be a column's name, or start the label of a row.
    if labelled := [row for row in comments if _is_no_comment(cells, row, shape)]:
        content, comments = np.union1d(content, labelled), np.setdiff1d(comments, labelled)

    start, header = _find_start(cells, shape, content)
    if start == len(content):
        raise TableError("it has no rows of data")
    header = header or _commented_header(cells, comments[comments < content[start]], shape.width)
    while start < len(content) - 1 and not re.search(r"\w", "".join(cells[content[start]])):
        start += 1
    body = _without_notes(cells, shape, content[start:], blank)
    if header and shape.is_text(header):
        repeats = pc.indices_nonzero(pc.equal(cells.text(0, body), header[0])).to_numpy()
        if repeats.size:
            body = np.delete(body, [place for place in repeats if cells[body[place]] == header])
    if not body.size:
        raise TableError("it has no rows of data")

    if skipped := len(cells) - len(blank) - len(body) - bool(header):
        notes.append(f"skipped {skipped} title, comment or note rows")
    if empty := np.sum((body[0] < blank) & (blank < body[-1])):
        notes.append(f"skipped {empty} empty rows")
    if not header:
        notes.append("found no header row")
    return _columns(cells, body, _names(header, shape.width, cells.delimiter))


def _without_content(cells: Cells) -> tuple[Rows, Rows]:
    """The rows that are blank, and those that are comments."""
    starts = _first_bytes(cells.text(0, range(len(cells))))
    doubtful = np.flatnonzero(
        (starts < ord("&")) | (starts == ord("/"))
    )  # blanks and comment marks
    is_marked = pc.match_substring_regex(cells.text(0, doubtful), f"^({'|'.join(COMMENT_MARKS)})")
    comments = [row for row in doubtful[np.asarray(is_marked, bool)] if _is_comment(cells[row][0])]
    blank = doubtful
    for place in range(len(cells.usual)):
        is_empty = pc.equal(pc.utf8_trim_whitespace(cells.text(place, blank)), "")
        if not (blank := blank[np.asarray(is_empty, bool)]).size:
            break
    is_blank = [not "".join(cells.odd.get(row, [])).strip() for row in blank.tolist()]
    return blank[is_blank], np.array(comments, np.intp)


def _first_bytes(cells: pa.ChunkedArray) -> NDArray[np.uint8]:
    """Of each cell, or 0. Arrow's own kernels would take as long as parsing the column."""
    firsts = (
        text.take(edges[:-1], mode="clip") * (edges[1:] > edges[:-1])
        for edges, text in raw_chunks(cells)
    )
    return np.concatenate([np.zeros(0, np.uint8), *firsts])


def _is_comment(first_cell: str) -> bool:
    is_value = is_missing(first_cell) or first_cell in FAILED_FORMULAS
    return first_cell.startswith(COMMENT_MARKS) and not is_value


def _is_no_comment(cells: Cells, row: int, shape: RowShape) -> bool:
    first, is_full = cells[row][0], len(cells[row]) == shape.width > 1
    if first == "#":
        return is_full and cells.delimiter != " " and shape.is_text(cells[row])
    return is_full and 0 not in shape.tests and " " not in first and shape.is_data(cells[row])


def _find_start(cells: Cells, shape: RowShape, content: Rows) -> tuple[int, list[str] | None]:
    """The place in `content` of the first row of data, and the header."""
    rows: list[list[str]] = []
    run = 0
    while run < 3 and len(rows) < min(len(content), _MOST_NOTE_ROWS):
        rows.append(cells[content[len(rows)]])
        run = run + 1 if shape.is_data(rows[-1]) else 0
    start = len(rows) - run
    for place in reversed(range(start + (run > 0))):
        if shape.is_numbered_header(rows[place], [*rows, []][place + 1]):
            return place + 1, rows[place]
        if shape.is_text(rows[place]):
            return place + 1, _best_header(shape, rows[: place + 1][-_MOST_HEADER_ROWS:])
    if start and len(rows[0]) >= shape.width and shape.starts_with_text(rows[0]):
        return 1, rows[0]
    is_aligned = cells.delimiter == " "
    titles = (
        (is_aligned and len(row) < shape.width) or len(row) == 1 < shape.width for row in rows
    )
    return next((place for place, is_title in enumerate(titles) if not is_title), 0), None


def _best_header(shape: RowShape, above: list[list[str]]) -> list[str] | None:
    """Of the rows of text that stand right over the data. Another may name the time."""
    block: list[list[str]] = []
    while above and shape.is_text(above[-1]):
        block.append(above.pop())
    header = max(filter(shape.could_be_header, block), key=shape.merit_as_header, default=None)
    times = [row[0] for row in block if is_time_name(row[0]) and len(row) == len(header or ())]
    return [times[0], *header[1:]] if header and times and not is_time_name(header[0]) else header


def _without_notes(cells: Cells, shape: RowShape, rows: Rows, blank: Rows) -> Rows:
    """Notes start at the first row that looks like one and has no row of data after it."""
    end = len(rows)
    are_blanks_rare = np.sum(blank > rows[0]) < len(rows) / 4
    for place in reversed(range(max(len(rows) - _MOST_NOTE_ROWS, 0), len(rows))):
        row = cells[rows[place]]
        is_stub = cells.delimiter == " " and len(row) == 1 and shape.width > 2
        if is_stub or shape.is_note(row, is_set_off=are_blanks_rare and rows[place] - 1 in blank):
            end = place
        elif shape.is_data(row):
            break
    return rows[:end]


def _commented_header(cells: Cells, comments: Rows, width: int) -> list[str] | None:
    """NumPy and gnuplot put the names in the last comment."""
    last = cells[comments[-1]] if comments.size else None
    return last if last and len(_uncommented(last)) == width else None


def _uncommented(row: list[str]) -> list[str]:
    first = row[0].lstrip("#%/ ") if _is_comment(row[0]) else row[0]
    return row[1:] if row[0] in COMMENT_MARKS else [first, *row[1:]]


def _names(header: list[str] | None, width: int, delimiter: str | None) -> list[str]:
    if header is None:
        return [""] * width
    names = [
        re.sub(r"^'(?=[=+\-@])", "", unicodedata.normalize("NFC", " ".join(name.split())))
        for name in (header if header[0] == "#" and len(header) == width else _uncommented(header))
    ]
    if delimiter == " " and width == 1:
        return [" ".join(names)]
    if delimiter == " " and len(names) > width:
        raise TableError(
            f"its header has {len(names)} words for {width} columns", "quote names that hold spaces"
        )
    if len(names) == 1 and width == 2 and delimiter == ",":
        raise TableError(
            "its header names one column but its rows hold a comma",
            "if that is a decimal comma, give --decimal , and otherwise name both columns",
        )
    if delimiter == " " and len(names) == width - 1:  # R leaves its row names without one
        return ["", *names]
    return names + [""] * (width - len(names))


def _is_split_at_a_comma(cells: Cells, body: Rows, names: list[str]) -> bool:
    last = [cells[row][-2:] for row in body[:20]]
    is_digits = all(re.fullmatch(r"-?\d+,\d+", ",".join(pair)) for pair in last)
    return is_digits and len(names) > 2 and all(names[:-1]) and not names[-1]


def _columns(cells: Cells, body: Rows, names: list[str]) -> list[Column]:
    width = len(names)
    nearest = body[np.minimum(np.searchsorted(body, cells.odd_rows), len(body) - 1)]
    for row in nearest[nearest == cells.odd_rows]:
        if cells.delimiter == " " and "".join(cells[row][width:]).isalpha():
            continue  # a remark, such as Provisional
        is_short = len(cells[row]) < width and cells.delimiter == " " and row != body[-1]
        if is_short or "".join(cells[row][width:]).strip():
            raise TableError(
                f"row {row + 1} has {len(cells[row])} cells where the others have {width}"
            )
    if cells.delimiter == "," and any(names) and _is_split_at_a_comma(cells, body, names):
        raise TableError(
            f"row {body[0] + 1} has more cells than the header has names",
            "if they are decimal commas, quote the numbers, and otherwise name every column",
        )
    columns: dict[str, Column] = {}
    for place, name in enumerate(names):
        label = name or f"column_{place + 1}"
        label = f"{label}_{place + 1}" if label in columns else label
        column = cells.column(label, place, body, is_named=bool(name))
        if name or any(column.sample) or pc.any(pc.not_equal(column.cells, pa.scalar(""))).as_py():
            columns[label] = column
    return list(columns.values())
