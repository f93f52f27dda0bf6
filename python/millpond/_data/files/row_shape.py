"""What a row of data looks like in one table, and so what a header or a note does."""

import collections
import dataclasses
import re
from collections.abc import Callable
from typing import Self

import numpy as np

from ..columns.numbers import FLAGS, is_missing, looks_like_number
from ..columns.parts import are_years
from ..columns.stamps import looks_like_time
from ..columns.times import is_time_name
from ..problems import TableError

FAILED_FORMULAS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
_SUMMARY_ROW = re.compile(r"(grand )?(total|sum|mean|average)s?\b", re.IGNORECASE)
_UNIT_CELL = re.compile(r"\d+[sdn]|\W*|[\[(].*[\])]|°.|\w{1,3}/\w{1,2}")


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or cell.lower() in FLAGS or cell in FAILED_FORMULAS


def _is_time(cell: str) -> bool:
    return looks_like_time(cell) or cell.startswith("FY")


@dataclasses.dataclass
class RowShape:
    """
    Attributes:
        tests: For each column of values or times, what its cells pass.
    """

    width: int
    tests: dict[int, Callable[[str], bool]]
    missing: list[str]

    @classmethod
    def of(cls, sample: list[list[str]], missing: list[str]) -> Self:
        width = collections.Counter(map(len, sample)).most_common(1)[0][0]
        shape = cls(width, {}, missing)
        for c in range(width):
            cells = [row[c].strip() for row in sample if c < len(row) and shape._has(row[c])]
            for test in (_is_time, _is_value):
                if cells and 2 * sum(map(test, cells)) >= len(cells):
                    shape.tests.setdefault(c, test)
        if not shape.tests:
            raise TableError(
                "it has no rows of numbers", "if the separator is unusual, give --delimiter"
            )
        return shape

    def _has(self, cell: str) -> bool:
        return not is_missing(cell) and cell.strip() not in self.missing

    def _passes(self, row: list[str]) -> list[bool]:
        return [
            test(row[c].strip())
            for c, test in self.tests.items()
            if c < len(row) and self._has(row[c])
        ]

    def is_data(self, row: list[str]) -> bool:
        passes = self._passes(row)
        return bool(passes) and all(passes) and len(row) >= self.width

    def is_text(self, row: list[str]) -> bool:
        """It has cells where data belongs, and none of them is data."""
        passes = self._passes(row)
        return bool(passes) and not any(passes)

    def starts_with_text(self, row: list[str]) -> bool:
        return self._passes(row[:1]) == [False]

    def is_note(self, row: list[str], is_set_off: bool) -> bool:
        """Of a row near the end. One that is only a damaged row of data must be refused instead."""
        first = next(cell for cell in [*row, "."] if cell.strip()).strip()
        if _SUMMARY_ROW.match(first) or re.fullmatch(r"[-=*`~_]{3,}", "".join(row)):
            return True
        is_dated = self.tests.get(0) is _is_time
        if is_dated and not self.starts_with_text(row):
            return False
        is_prose = self.width > 1 or len(row) > 1 or bool(re.search("[ :]", first))
        is_labelled = self.starts_with_text(row) and (len(row) != self.width or first.endswith(":"))
        return (
            (self.is_text(row) and is_prose)
            or is_labelled
            or (is_dated and not first[0].isdigit())
            or (is_set_off and not all(self._passes(row)))
        )

    def could_be_header(self, row: list[str]) -> bool:
        named = sum(bool(cell.strip()) for cell in row)
        return named >= len(self.tests) - 1 and len(row) >= self.width - 1

    def merit_as_header(self, row: list[str]) -> int:
        """Among rows of names, units and the like that stand over the data."""
        cells = [row[c].strip() for c in self.tests if c < len(row)]
        names = {cell for cell in cells if not _UNIT_CELL.fullmatch(cell)}
        return len(names) + any(map(is_time_name, row[:2])) - 2 * abs(len(row) - self.width)

    def is_numbered_header(self, row: list[str], below: list[str]) -> bool:
        """As pandas writes for unnamed columns (0, 1, 2); or Year, 1, 2, ... 12; or years."""
        counted = [str(i) for i in range(len(row))]
        is_counted = row == counted or (
            not re.search(r"\d", row[0])
            and not any(map(_is_value, row[:1]))
            and (len(row) > 2 or not row[0].strip() or is_time_name(row[0]))
            and (row[1:] == counted[:-1] or (len(row) > 3 and row[1:] == counted[1:]))
        )
        return (len(row) > 1 and is_counted) or (_lists_years(row) and not _lists_years(below))


def _lists_years(row: list[str]) -> bool:
    numbers = np.array([float(cell) for cell in row if re.fullmatch(r" *\d+(\.0)? *", cell)])
    steps = np.diff(numbers)
    is_most = len(numbers) >= max(3, sum(map(looks_like_number, row)))
    return (
        is_most
        and are_years(numbers)
        and bool(np.all(steps * steps[0] > 0) and np.abs(steps).max() <= 10)
    )
