"""From text cells to numbers, exactly, whatever the marks for decimals and thousands."""

import functools
import re
from typing import TYPE_CHECKING

import numpy as np

from ... import _core
from ..convert import Array
from .problems import TableError

if TYPE_CHECKING:
    from .layout import Column

_MISSING = {
    "",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "<na>",
    "nan",
    "null",
    "none",
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
    "?",
}
_DECORATION = re.compile(r"[\s'’$€£¥%]")
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eEdD][-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
_SENTINEL = re.compile(r"-9{2,}\.[09]+|9{3,}\.[09]+|-?(1|9\.9\d*)e\+[23]\d")


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def _bare(cell: str) -> str:
    """Without currency signs and spacing, and with an accountant's minus as a plain one."""
    text = _DECORATION.sub("", cell).replace("−", "-").replace("–", "-")
    return re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", text)


def looks_like_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_bare(cell)) is not None


def _form(decimal: str) -> re.Pattern[str]:
    mark, group = re.escape(decimal), re.escape("," if decimal == "." else ".")
    whole = rf"\d*|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}"
    return re.compile(rf"[-+]?({whole})({mark}\d*)?([eEdD][-+]?\d+)?")


def find_decimal_mark(columns: list["Column"], delimiter: str | None) -> str:
    """The mark that a number in the table proves, or the only one that makes sense."""
    cells = [
        (_bare(cell), column, row)
        for column in columns
        for row, cell in enumerate(column.cells[:2000])
        if ("," in cell or "." in cell) and looks_like_number(cell)
    ]
    point, comma = _form("."), _form(",")
    votes = {".": 0, ",": 0}
    for text, _, _ in cells:
        if bool(point.fullmatch(text)) != bool(comma.fullmatch(text)):
            votes["." if point.fullmatch(text) else ","] += 1
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    # What is left looks like 1,234 or 1.234: a thousand or so, or about one.
    for text, column, row in cells:
        if not point.fullmatch(text):
            continue
        mark = "," if "," in text else "."
        is_usual = delimiter == ";" if mark == "," else delimiter != ";"
        always_there = all(mark in cell or is_missing(cell) for cell in column.cells)
        if (mark == "." and (is_usual or always_there)) or (is_usual and always_there):
            return mark
        raise TableError(
            f"{column.place(row)} holds {column.cells[row]!r}, where the mark could set off "
            "decimals or thousands; say which marks decimals with --decimal . or --decimal ,"
        )
    return "."


def parse_numbers(column: "Column", decimal: str, missing: list[str]) -> Array | None:
    """The column's values, with NaN where one is missing. None for a column of words."""
    values = plain_numbers(column.cells, decimal)
    rest = np.flatnonzero(np.isnan(values)).tolist()
    form = _form(decimal)
    parse = functools.cache(lambda cell: _parse_cell(cell, form, decimal, missing))
    parsed = [parse(column.cells[row]) for row in rest]
    values[rest] = np.array(parsed, dtype=np.float64)
    if None in parsed:
        if np.isnan(values).all():
            return None
        row = rest[parsed.index(None)]
        cell = column.cells[row].strip()
        raise TableError(
            f"{column.place(row)} holds the text {cell!r} among numbers; if it marks "
            f"a missing value, give --missing {cell!r}"
        )
    if np.isinf(values).any() and not any("inf" in text.lower() for text in missing):
        row = int(np.isinf(values).argmax())
        raise TableError(f"{column.place(row)} is infinite; to leave it out, give --missing inf")
    codes = [
        float(text.replace(",", "."))
        for text in missing
        if re.fullmatch(r"[-+]?\d+([.,]\d*)?(e[-+]?\d+)?", text)
    ]
    values[np.isin(values, codes) | np.isinf(values)] = np.nan
    return values


def plain_numbers(cells: list[str], decimal: str) -> Array:
    """With NaN for whatever is not a bare number."""
    values: Array = _core.plain_numbers(cells, decimal)[:, 0]
    return values


def _parse_cell(cell: str, form: re.Pattern[str], decimal: str, missing: list[str]) -> float | None:
    if is_missing(cell) or cell.strip() in missing:
        return np.nan
    text = _bare(cell).lower()
    if not _NUMBER.fullmatch(text) or not ("inf" in text or form.fullmatch(text)):
        return None
    return float(
        text.replace("," if decimal == "." else ".", "").replace(",", ".").replace("d", "e")
    )


def refuse_sentinels(column: "Column", values: Array) -> None:
    """Stops at a value such as -99.99 that lies far outside the rest of its column."""
    present = values[~np.isnan(values)]
    for extreme in (present.min(), present.max()) if present.size else ():
        rest = present[present != extreme]
        if rest.size < 5:
            continue
        is_apart = np.abs(rest - extreme).min() > 0.1 * np.ptp(rest) and (
            rest.size + 1 < present.size or np.abs(rest - extreme).min() > 0.5 * np.ptp(rest)
        )
        is_only_negative = extreme < 0 <= rest.min() and np.ptp(rest) > 20
        is_code = _SENTINEL.fullmatch(repr(float(extreme))) is not None
        if (is_code and (is_apart or is_only_negative)) or (
            extreme == -1 and is_only_negative and present.size - rest.size > 2
        ):
            raise TableError(
                f"{column.place(int(np.argmax(values == extreme)))} holds {extreme:g}, which looks "
                f"like a code for a missing value; give --missing={extreme:g} if it is, or "
                "--missing none if it is real"
            )
