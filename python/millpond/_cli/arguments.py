"""Options and checks that several commands share."""

import dataclasses
import functools
import inspect
import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option


def _limit_threads(threads: int) -> int:
    """For all that the command does, in our own code and in that of Arrow and BLAS."""
    outer = os.environ.get("OMP_NUM_THREADS", "")
    if threads and not (outer.isdigit() and 0 < int(outer) < threads):
        os.environ["OMP_NUM_THREADS"] = str(threads)
    return threads


Output = Annotated[
    Path | None, Option("--output", "-o", help="Write the CSV here, not to standard output.")
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Threads = Annotated[
    int,
    Option(min=0, callback=_limit_threads, help="At most this many threads; 0 means every core."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="Any option of the Python API, as in --set units=500. May be repeated.",
    ),
]


@dataclasses.dataclass
class TableOptions:
    """The options of `read_table`."""

    columns: Annotated[
        list[str] | None,
        Option(
            "--column",
            metavar="NAME",
            help="Use this column, by name or by number from 1. May be repeated.",
        ),
    ] = None
    time: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The time column; several joined by commas (year,month); or 'none'.",
        ),
    ] = None
    id: Annotated[
        list[str] | None,
        Option(
            "--id",
            metavar="NAME",
            help="The column that tells series or sequences apart. May be repeated.",
        ),
    ] = None
    missing: Annotated[
        list[str] | None,
        Option(
            metavar="TEXT",
            help="A text or number that marks a missing value, or 'none'. May be repeated.",
        ),
    ] = None
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="Between cells; or 'tab' or 'space'.")
    ] = None
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark.")] = None
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read a date such as 01/02/2024."),
    ] = None
    wide: Annotated[
        bool | None, Option(help="Read a table of years by months as one monthly series.")
    ] = None
    transpose: Annotated[bool | None, Option(help="Whether each row is a series.")] = None
    duplicates: Annotated[
        str | None,
        Option(metavar="first|last|mean|sum", help="How to merge rows that share a time."),
    ] = None
    uneven: Annotated[
        str | None,
        Option(
            metavar="grid|rows", help="Move rows to the nearest even step, or take them as even."
        ),
    ] = None
    sheet: Annotated[
        str | None,
        Option(metavar="NAME", help="Which sheet of a workbook, file of a zip or MATLAB variable."),
    ] = None

    def given(self) -> dict[str, Any]:
        options = vars(self) | {"id": ",".join(self.id) if self.id else None}
        return {name: value for name, value in options.items() if value is not None}

    def ids_in(self, frame: Any) -> list[str] | None:
        """The id columns, which the reader puts first."""
        return list(frame.columns[: len(",".join(self.id).split(","))]) if self.id else None

    def read(self, path: str) -> Any:
        """Reads the file, and reports how."""
        from .._data.files.reader import read_table
        from .terminal import report

        frame = read_table(path, **self.given())
        names = [repr(name) for name in frame.columns[len(self.ids_in(frame) or []) :]]
        listed = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
        report(f"Read {len(frame)} rows of {listed}: {'; '.join(frame.attrs['notes'])}.")
        return frame


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offers each of the TableOptions, and passes them to the command as `table`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "table"]
    shared = inspect.signature(TableOptions).parameters

    @functools.wraps(command)
    def gathered(**arguments: Any) -> None:
        command(table=TableOptions(**{name: arguments.pop(name) for name in shared}), **arguments)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in [*own, *shared.values()]]
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    return gathered


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """Values are read as in TOML, or as a range such as 0.1..1; anything else is text."""
    settings = {}
    for pair in pairs or []:
        name, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE, got {pair!r}")
        low, dots, high = text.partition("..")
        try:
            value = tomllib.loads(
                f"value = {{from = {low}, to = {high}}}" if dots else f"value = {text}"
            )["value"]
        except tomllib.TOMLDecodeError:
            value = {"True": True, "False": False, "None": None}.get(text, text)
        settings[name.strip().replace("-", "_")] = value
    return settings
