from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import (
    Output,
    Seed,
    Settings,
    TableOptions,
    Threads,
    parse_settings,
    with_table_options,
)
from .output import require_writable, write_table
from .series import (
    Drivers,
    Inferred,
    SeriesFile,
    Trials,
    Units,
    drivers_of,
    load_forecaster,
    require_percentage,
    split_future,
    time_of,
    tuned,
)
from .terminal import report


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
    require_writable([output, plot, save], [file, model], pictures=[plot])
    if model and (drivers or inferred or trials or units or settings):
        raise ValueError(
            "--model trains nothing, so it takes no --driver, --infer, --trials, --units or --set"
        )
    if trials and not tune:
        raise ValueError("--trials has no meaning with --no-tune")
    require_percentage(level)
    fitted = load_forecaster(model, table) if model else None
    frame = table.read(file)
    ids, known = table.ids_in(frame), drivers_of(fitted, frame) if fitted else drivers or []
    past, future = split_future(frame, known, horizon, ids)
    roles = {"drivers": known, "inferred": inferred or [], "fill_gaps": True}
    if fitted:
        report(f"Continuing it with {model}.")
        if not ids and (unseen := fitted.stream(past).unseen):
            report(f"In the last {unseen} rows, a column has only gaps, outliers or a closure.")
    elif tune:
        options = {
            "horizon": horizon,
            "trials": trials,
            "units": units,
            "seed": seed,
            "threads": threads,
            "id": ids,
        }
        best = tuned(past, options | roles | parse_settings(settings))
        report(str(best))
        fitted = best.model
    else:
        fixed = {"seed": seed} | ({"units": units} if units else {}) | parse_settings(settings)
        fitted = _fit_one(past, horizon, ids, roles, fixed)

    predicted = fitted.forecast(horizon, past if model else None, drivers=future)
    interval = fitted.interval(predicted, level / 100) if level and fitted.has_intervals else None
    if level and not interval and (model or not tune):
        report("The model has no intervals: it was never calibrated, or had too few rows.")
    if plot:
        from .. import plot as plots

        title = Path(file).name + (f", with {level:g}% intervals" if interval else "")
        plots._style.save(
            plots.forecast(past, predicted, interval=interval, title=title, id=ids), plot
        )
    if save:
        fitted.save(save)
    write_table(_beside(predicted, interval, ids or []), output)


def _fit_one(
    frame: Any, horizon: int, ids: list[str] | None, roles: dict[str, Any], settings: dict[str, Any]
) -> Any:
    from .._experiments.backtest import backtest
    from .._tasks.forecaster import Forecaster

    fitted = Forecaster(**roles).replace(**settings)
    if ids:
        from .._experiments.panel import tuning_of

        best = tuning_of(fitted, fitted._searched(frame, ids, time_of(frame), horizon))
        report(str(best))
        return best.model
    fitted.fit(frame, time=time_of(frame))
    report(f"Fitted {fitted.reservoir!r} with ridge {fitted.readout.ridge:g}.")
    tested = backtest(fitted, frame, max(min(horizon, len(frame) // 4), 1), time=time_of(frame))
    report(str(tested))
    return tested.calibrate(fitted)


def _beside(predicted: Any, interval: tuple[Any, Any] | None, ids: list[str]) -> Any:
    """Any ids, the times and the forecast, then the edges of each column's interval."""
    import pandas as pd

    edges = [
        edge[name].rename(f"{name}_{side}")
        for name in predicted.columns.drop(ids)
        for side, edge in zip(("lower", "upper"), interval or (), strict=False)
    ]
    whole = pd.concat([predicted, *edges], axis=1)
    if ids and whole.index.name is not None:
        return whole.set_index([*ids, whole.index])
    return whole
