"""What the commands that forecast a series share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import TableOptions
from .terminal import progress_bar, report

SeriesFile = Annotated[
    str,
    Argument(help="A text table, or an .xlsx, Parquet, .npy or .mat file; - for standard input."),
]
Drivers = Annotated[
    list[str] | None,
    Option(
        "--driver",
        metavar="NAME",
        help="A column whose future is known, in rows at the end of FILE. May be repeated.",
    ),
]
Inferred = Annotated[
    list[str] | None,
    Option(
        "--infer", metavar="NAME", help="A column to forecast without reading it. May be repeated."
    ),
]
Trials = Annotated[
    int | None, Option(min=1, help="Of the search; by default about ten seconds' worth.")
]
Units = Annotated[
    int | None, Option(min=1, help="The most that the model may have; by default 300.")
]


def split_future(
    frame: Any, drivers: list[str], horizon: int, ids: list[str] | None
) -> tuple[Any, Any]:
    """The rows that hold values to learn from, and the drivers in the rows after them."""
    from .. import _core

    for name in drivers:
        _core.find_name("column", name, list(frame.columns))
    if ids:
        return _split_long_table(frame, drivers, ids)
    is_observed = frame.drop(columns=drivers).notna().any(axis=1).to_numpy()
    end = len(frame) - int(is_observed[::-1].argmax())
    past, future = frame.iloc[:end], frame.iloc[end : end + horizon][drivers]
    if gaps := int(past.isna().any(axis=1).sum()):
        report(f"{gaps} of the {len(past)} steps have missing values; they stay out of the fit.")
    if drivers and len(future) < horizon:
        raise ValueError(
            f"the drivers are known for only {len(future)} of the {horizon} steps ahead; add rows "
            "that give them, with the other columns empty, or lower --horizon"
        )
    return past, future if drivers else None


def _split_long_table(frame: Any, drivers: list[str], ids: list[str]) -> tuple[Any, Any]:
    series = [frame[name].to_numpy() for name in ids]
    order = frame.index.to_series().rank(method="dense").reset_index(drop=True)
    is_present = frame.drop(columns=[*ids, *drivers]).notna().reset_index(drop=True)
    ends = is_present.mul(order, axis=0).groupby(series).transform("max")
    end = ends.max(axis=1)
    for name in ends:
        if (ends[name] < end - 1).mean() > 0.5:
            raise ValueError(
                f"the column {name!r} ends before the others in most series; if those are known "
                "ahead, name each with --driver, or else choose among them with --column"
            )
    # A series with no values keeps its first row, and gets a status.
    last = end.clip(order.groupby(series).transform("min")) if drivers else end.max()
    is_past = (order <= last).to_numpy()
    return frame[is_past], frame[[*ids, *drivers]] if drivers else None


def time_of(frame: Any) -> Any:
    """The reader has settled it, and it is not to be looked for again."""
    return frame.index.name or False


def tuned(frame: Any, options: dict[str, Any]) -> Any:
    from .._experiments import tune as tuner

    with progress_bar("tuning") as progress:
        return tuner.tune(frame, progress=progress, time=time_of(frame), **options)


def require_percentage(level: float) -> None:
    if 0 < level < 1:
        raise ValueError(f"--level is a percentage, such as 90; got {level}")


def drivers_of(model: Any, frame: Any) -> list[str]:
    return [(model.columns or frame.columns)[c] for c in model.settings["drivers"]]


def load_forecaster(path: Path, table: TableOptions) -> Any:
    """A model of a long table knows its ids, so they need not be given again."""
    from .._tasks.forecaster import Forecaster
    from .._tasks.loading import load_kind

    model = load_kind(path, Forecaster)
    if model._panel:
        table.id = table.id or [*map(str, model._panel.ending.ids.columns)]
    elif table.id:
        raise ValueError(f"{path} is a model of one series, so it takes no --id")
    return model
