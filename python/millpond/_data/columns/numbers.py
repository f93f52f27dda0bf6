"""From text cells to numbers, exactly, whatever the marks for decimals and thousands."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ... import _core
from ..._base.arrays import Array

MISSING = [
    *("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none"),
    *("-", "--", "–", "—", ".", "..", "...", "?", ":"),
]
FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}

_DECORATION = "[\\s\u00a0\u2009\u202f'’$€£¥₹%]"
_MINUS = r"^\((.*)\)$|^(.*\d)-$|^[−–](.*)$"
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eEdD][-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)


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


def raw_chunks(cells: pa.ChunkedArray) -> list[tuple[NDArray[np.int32], NDArray[np.uint8]]]:
    """Arrow's own memory: for each chunk, the edges of its cells and the bytes that they cut."""
    return [
        (
            np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset),
            np.frombuffer(chunk.buffers()[2] or b" ", np.uint8),
        )
        for chunk in filter(len, cells.chunks)
    ]


def parse_numbers(cells: pa.ChunkedArray, notation: Notation) -> Numbers:
    """Only the distinct cells that are more than bare numbers are looked at closely."""
    values = _core.plain_numbers(raw_chunks(cells), notation.decimal)[:, 0]
    rest = np.flatnonzero(np.isnan(values))
    if not rest.size:
        return Numbers(values, rest)
    coded = (
        (cells if len(rest) == len(cells) else cells.take(rest))
        .combine_chunks()
        .dictionary_encode()
    )
    found, is_unread = _decorated(coded.dictionary, notation)
    codes = coded.indices.to_numpy()
    values[rest] = found[codes]
    return Numbers(values, rest[is_unread[codes]])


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
