from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import (
    Output,
    Scheduler,
    Seed,
    Settings,
    TableOptions,
    Threads,
    parse_settings,
    with_table_options,
)
from .output import require_writable, write_table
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


@with_table_options
def forecast(
    file: SeriesFile,
    table: TableOptions,
    horizon: Annotated[int, Option(min=1, max=10**9, help="How many steps to forecast.")] = 100,
    output: Output = None,
    plot: Annotated[
        Path | None, Option(help="Draw the forecast in this .png, .svg or .pdf file.")
    ] = None,
    save: Annotated[Path | None, Option(help="Save the model in this file.")] = None,
    model: Annotated[
        Path | None, Option(help="Continue FILE with this saved model; train nothing.")
    ] = None,
    level: Annotated[
        float,
        Option(
            min=0,
            max=99.5,
            metavar="PERCENT",
            help="Of the prediction intervals; 0 leaves them out.",
        ),
    ] = 90,
    drivers: Drivers = None,
    inferred: Inferred = None,
    tune: Annotated[bool, Option(help="Search for good settings, or fit one ESN as it is.")] = True,
    trials: Trials = None,
    units: Units = None,
    settings: Settings = None,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Forecast the series in a file, and write the forecast as CSV.

    It tunes a model, tests it against plain baselines, and reports both on standard error.

    \b
      millpond forecast sales.csv --horizon 12 -o next_year.csv --plot next_year.png
    """
    from .._tasks.forecaster import Forecaster
    from .._tasks.loading import load_kind

    require_writable([output, plot, save], [file, model], pictures=[plot])
    if model and (drivers or inferred or trials or units or settings):
        raise ValueError(
            "--model trains nothing, so it takes no --driver, --infer, --trials, --units or --set"
        )
    if trials and not tune:
        raise ValueError("--trials has no meaning with --no-tune")
    if 0 < level < 1:
        raise ValueError(f"--level is a percentage, such as 90; got {level}")
    frame = table.read(file)
    if model:
        fitted = load_kind(model, Forecaster)
        known = [(fitted.columns or frame.columns)[c] for c in fitted.settings["drivers"]]
    else:
        known = drivers or []
    past, future = _split_future(frame, known, horizon)
    roles = {"drivers": known, "inferred": inferred or [], "fill_gaps": True}
    if model:
        report(f"Continuing it with {model}.")
    elif tune:
        options = {
            "horizon": horizon,
            "trials": trials,
            "units": units,
            "seed": seed,
            "threads": threads,
        }
        fitted = _tune(past, options | roles | parse_settings(settings)).model
    else:
        fitted = _fit_one(
            past,
            horizon,
            roles,
            {"seed": seed} | ({"units": units} if units else {}) | parse_settings(settings),
        )

    predicted = fitted.forecast(horizon, past if model else None, drivers=future)
    interval = fitted.interval(predicted, level / 100) if level and fitted.has_intervals else None
    if plot:
        from .. import plot as plots

        title = Path(file).name + (f", with {level:g}% intervals" if interval else "")
        plots._style.save(plots.forecast(past, predicted, interval=interval, title=title), plot)
    if save:
        fitted.save(save)
    write_table(_beside(predicted, interval), output)


@with_table_options
def tune(
    file: SeriesFile,
    table: TableOptions,
    save: Annotated[Path, Option(help="Save the model in this file.")],
    horizon: Annotated[int | None, Option(min=1, help="The steps ahead that matter.")] = None,
    trials: Trials = None,
    seconds: Annotated[
        float | None, Option(help="A budget in time; results then vary from run to run.")
    ] = None,
    units: Units = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="Fix an option (leak_rate=1), bound it (leak_rate=0.1..1) or list its choices "
            '(\'activation=["tanh","sin"]\'). May be repeated.',
        ),
    ] = None,
    drivers: Drivers = None,
    inferred: Inferred = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write a CSV of the trials here.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the search and the chosen activation in this file.")
    ] = None,
    batch: Annotated[
        int, Option(min=1, help="Trials proposed at once: the most that run in parallel.")
    ] = 8,
    seed: Seed = 0,
    threads: Threads = 0,
    scheduler: Scheduler = None,
) -> None:
    """Search the activation function and the other settings, and save the best model.

    \b
      millpond tune lorenz.csv --trials 200 --save lorenz.millpond --plot search.png
      millpond forecast lorenz.csv --model lorenz.millpond --horizon 2000
    """
    from .._experiments.executors import cluster

    require_writable([save, output, plot], [file], pictures=[plot])
    past, _ = _split_future(table.read(file), drivers or [], 0)
    options = {
        "horizon": horizon,
        "trials": trials,
        "seconds": seconds,
        "units": units,
        "batch": batch,
        "seed": seed,
        "threads": threads,
    }
    roles = {"drivers": drivers or [], "inferred": inferred or [], "fill_gaps": True}
    with cluster(scheduler) as client:
        best = _tune(past, options | roles | {"executor": client} | parse_settings(settings))
    best.model.save(save)
    if output:
        write_table(best.trials, output)
    if plot:
        from .. import plot as plots

        plots._style.save(plots.tuning(best), plot)


def _split_future(frame: Any, drivers: list[str], horizon: int) -> tuple[Any, Any]:
    """The rows that hold values to learn from, and the drivers in the rows after them."""
    from .. import _core

    for name in drivers:
        _core.find_name("column", name, list(frame.columns))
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


def _time_of(frame: Any) -> Any:
    """The reader has settled it, and it is not to be looked for again."""
    return frame.index.name or False


def _tune(frame: Any, options: dict[str, Any]) -> Any:
    from .._experiments import tune as tuner

    with progress_bar("tuning") as progress:
        best = tuner.tune(frame, progress=progress, time=_time_of(frame), **options)
    report(str(best))
    return best


def _fit_one(frame: Any, horizon: int, roles: dict[str, Any], settings: dict[str, Any]) -> Any:
    from .._experiments.backtest import backtest
    from .._tasks.forecaster import Forecaster

    fitted = Forecaster(**roles).replace(**settings).fit(frame, time=_time_of(frame))
    report(f"Fitted {fitted.reservoir!r} with ridge {fitted.readout.ridge:g}.")
    tested = backtest(fitted, frame, max(min(horizon, len(frame) // 4), 1), time=_time_of(frame))
    report(str(tested))
    return tested.calibrate(fitted)


def _beside(predicted: Any, interval: tuple[Any, Any] | None) -> Any:
    """The forecast, then the edges of each column's interval."""
    import pandas as pd

    if interval is None:
        return predicted
    edges = [
        edge[name].rename(f"{name}_{side}")
        for name in predicted
        for side, edge in zip(("lower", "upper"), interval, strict=True)
    ]
    return pd.concat([predicted, *edges], axis=1)
