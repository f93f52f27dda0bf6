"""The cells of a file or a sheet, before anything is known of what they mean."""

import dataclasses
import itertools
from typing import Any

import numpy as np
import pyarrow as pa

from ..columns.column import Column, Rows


@dataclasses.dataclass
class Cells:
    """Rows of text. Those of the usual width are held by column, as the parser gives them.

    Attributes:
        odd: The other rows, by their place among all rows, in order.
        typed: A sheet's own values, of which the text is only a picture.
    """

    usual: list[pa.ChunkedArray]
    odd: dict[int, list[str]]
    form: str
    delimiter: str | None = None
    typed: list[tuple[Any, ...]] | None = None

    def __post_init__(self) -> None:
        self.odd_rows = np.fromiter(self.odd, np.intp, len(self.odd))
        self._usual_rows = len(self.usual[0]) if self.usual else 0
        self._merged: dict[int, pa.ChunkedArray] = {}
        if self.odd:
            counts = np.arange(len(self.odd))
            self._order = np.insert(
                np.arange(self._usual_rows), self.odd_rows - counts, self._usual_rows + counts
            )
            self._runs = _runs_of(self._order)

    def __len__(self) -> int:
        return self._usual_rows + len(self.odd)

    def __getitem__(self, row: int) -> list[str]:
        if row in self.odd:
            return self.odd[row]
        place = row - int(np.searchsorted(self.odd_rows, row))
        return [column[place].as_py() for column in self.usual]

    def text(self, place: int, rows: Rows | range) -> pa.ChunkedArray:
        """Of rising rows, with an empty cell where a row is too short."""
        if place not in self._merged:
            usual = (
                self.usual[place].chunks
                if place < len(self.usual)
                else [pa.repeat("", self._usual_rows)]
            )
            odd = pa.array(
                [row[place] if place < len(row) else "" for row in self.odd.values()], "utf8"
            )
            cells = pa.chunked_array([*usual, odd])
            self._merged[place] = _selected(cells, self._order, self._runs) if self.odd else cells
        if not len(rows) or rows[-1] - rows[0] < len(rows):
            return self._merged[place].slice(rows[0] if len(rows) else 0, len(rows))
        return _selected(self._merged[place], np.asarray(rows), _runs_of(np.asarray(rows)))

    def column(self, name: str, place: int, rows: Rows, is_named: bool) -> Column:
        if self.typed is None:
            return Column(name, place + 1, self.text(place, rows), lines=rows, is_named=is_named)
        values = np.fromiter((self.typed[row][place] for row in rows), object, len(rows))
        return Column.of(name, place + 1, values, lines=rows, is_named=is_named)


def _runs_of(places: Rows) -> Rows:
    """The edges of the stretches that count up by one."""
    return np.concatenate([[0], np.flatnonzero(np.diff(places) != 1) + 1, [len(places)]])


def _selected(cells: pa.ChunkedArray, places: Rows, edges: Rows) -> pa.ChunkedArray:
    """A few long runs are taken without a copy."""
    if len(edges) > 100:
        return cells.take(places)
    runs = (cells.slice(places[first], end - first) for first, end in itertools.pairwise(edges))
    return pa.chunked_array([chunk for run in runs for chunk in run.chunks], "utf8")
