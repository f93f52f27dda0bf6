"""From text cells to numbers, exactly, whatever the marks for decimals and thousands."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..._base.arrays import Array

MISSING = [
    *("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none"),
    *("-", "--", "–", "—", ".", "..", "...", "?"),
]
FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}

_DECORATION = "[\\s\u00a0\u2009\u202f'’$€£¥₹%]"
_MINUS = r"^\((.*)\)$|^(.*\d)-$|^[−–](.*)$"
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eEdD][-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
_CELLS_FOR_THREADS = 50_000


@dataclasses.dataclass(frozen=True)
class Notation:
    """How a table writes its numbers. `missing` has further texts that stand for no value."""

    decimal: str = "."
    missing: Sequence[str] = ()


class Numbers(NamedTuple):
    values: Array
    """NaN where a cell is missing or unread."""
    unread: NDArray[np.intp]
    """The rows that hold other text."""


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def _bare(cell: str) -> str:
    """Without currency signs and spacing, and with an accountant's minus as a plain one."""
    return re.sub(_MINUS, r"-\1\2\3", re.sub(_DECORATION, "", cell))


def looks_like_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_bare(cell)))


def _form(decimal: str) -> str:
    mark, group = re.escape(decimal), re.escape("," if decimal == "." else ".")
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}"
    return rf"^[-+]?((({whole})({mark}\d*)?|{mark}\d+)([eEdD][-+]?\d+)?|inf|infinity)$"


def marks_proved(cells: Iterable[str]) -> list[str]:
    """The decimal mark of each cell that only one mark can explain, as 1.5 but not 1.500."""
    point, comma = (re.compile(_form(mark)) for mark in ".,")
    texts = [cell if _NUMBER.fullmatch(cell) else _bare(cell) for cell in cells]
    readings = [(bool(point.match(text)), bool(comma.match(text))) for text in texts]
    return ["." if by_point else "," for by_point, by_comma in readings if by_point != by_comma]


def parse_numbers(cells: pa.ChunkedArray, notation: Notation) -> Numbers:
    """Bare numbers go straight through Arrow's parser. Only other columns are looked at closely."""
    try:
        if len(cells) < _CELLS_FOR_THREADS:
            values = _plain(cells, notation.decimal).copy()
        else:
            values, size = np.empty(len(cells)), _CELLS_FOR_THREADS

            def fill(first: int) -> None:
                values[first : first + size] = _plain(cells[first : first + size], notation.decimal)

            with ThreadPoolExecutor(pa.cpu_count()) as pool:
                list(pool.map(fill, range(0, len(cells), size)))
        return Numbers(values, np.arange(0))
    except pa.ArrowInvalid:
        coded = cells.combine_chunks().dictionary_encode()
        values, is_unread = _decorated(coded.dictionary, notation)
        codes = coded.indices.to_numpy()
        return Numbers(values[codes], np.flatnonzero(is_unread[codes]))


def _plain(cells: pa.ChunkedArray, decimal: str) -> Array:
    if decimal == ",":  # a point then sets off thousands, and must not pass
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    is_empty = pc.is_in(cells, pa.array(["", "NA"]))
    if pc.any(is_empty).as_py():
        cells = pc.if_else(is_empty, None, cells)
    pc.cast(cells[:8], pa.float64())  # a cast goes on past its failures, which are slow
    return np.asarray(pc.cast(cells, pa.float64()).to_numpy())


def _decorated(cells: pa.Array, notation: Notation) -> tuple[Array, NDArray[np.bool_]]:
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    missing = pa.array([*MISSING, *(text.lower() for text in notation.missing)])
    is_absent = np.asarray(pc.is_in(cells, missing))
    flags = pc.take(list(FLAGS.values()), pc.index_in(cells, pa.array(list(FLAGS))))
    if np.all(is_absent | np.asarray(flags.is_valid())):
        return np.asarray(flags), np.zeros_like(is_absent)
    bare = pc.replace_substring_regex(cells, _DECORATION, "")
    bare = pc.replace_substring_regex(bare, _MINUS, r"-\1\2\3")
    is_number = np.asarray(pc.match_substring_regex(bare, _form(notation.decimal)))
    for old, new in (("," if notation.decimal == "." else ".", ""), (",", "."), ("d", "e")):
        bare = pc.replace_substring(bare, old, new)
    values = pc.cast(pc.if_else(is_number & ~is_absent, bare, None), pa.float64())
    return np.asarray(values), ~(is_number | is_absent)
