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
    split_future,
    time_of,
    tuned,
)
from .terminal import report


@with_table_options
def backtest(
    file: SeriesFile,
    table: TableOptions,
    horizon: Annotated[int, Option(min=1, max=10**9, help="How many steps to forecast.")] = 12,
    output: Output = None,
    plot: Annotated[
        Path | None, Option(help="Draw the errors and the coverage in this file.")
    ] = None,
    rows: Annotated[
        int | None, Option(min=1, help="At the end of FILE, to be forecast; by default a third.")
    ] = None,
    model: Annotated[
        Path | None, Option(help="Test this saved model's settings; tune nothing.")
    ] = None,
    level: Annotated[
        float, Option(min=1, max=99.5, metavar="PERCENT", help="Of the intervals.")
    ] = 90,
    drivers: Drivers = None,
    inferred: Inferred = None,
    trials: Trials = None,
    units: Units = None,
    settings: Settings = None,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Test forecasts of the end of a file against what followed, and against plain baselines.

    It tunes on the rows before those that it forecasts. For each step ahead, the CSV has each
    method's mean absolute error in deviations, and the share that the intervals held.

    \b
      millpond backtest sales.csv --horizon 12 -o errors.csv --plot errors.png
    """
    from .._experiments import backtest as testing

    require_writable([output, plot], [file, model], pictures=[plot])
    if model and (drivers or inferred or trials or units or settings):
        raise ValueError("--model takes no --driver, --infer, --trials, --units or --set")
    saved = load_forecaster(model, table) if model else None
    frame = table.read(file)
    ids = table.ids_in(frame)
    past, _ = split_future(frame, drivers_of(saved, frame) if saved else drivers or [], 0, ids)
    past = past[[*(ids or []), *saved.columns]] if saved and saved.columns else past
    options = {"horizon": horizon, "trials": trials, "units": units, "seed": seed}
    roles = {"drivers": drivers or [], "inferred": inferred or [], "fill_gaps": True, "id": ids}
    tuning = options | roles | {"threads": threads} | parse_settings(settings)
    if ids and rows:
        raise ValueError("--rows has no meaning with --id: each series' last steps are forecast")
    if not ids:
        result = _of_one_series(past, horizon, rows, saved, tuning)
    elif saved:
        result = testing.backtest(saved, past, horizon, id=ids, time=time_of(past))
    else:
        result = tuned(past, tuning).backtest
    covered = result.coverage(level / 100)
    report(f"{result}\nIts {level:g}% intervals held {covered.mean():.0%} of what followed.")
    if plot:
        from .. import plot as plots

        plots._style.save(plots.backtest(result, level / 100, title=Path(file).name), plot)
    write_table(result.by_step.join(covered), output)


def _of_one_series(
    past: Any, horizon: int, rows: int | None, saved: Any, tuning: dict[str, Any]
) -> Any:
    from .._experiments import backtest as testing

    rows = rows or min(max(len(past) // 3, 2 * horizon), len(past) // 2)
    if not horizon <= rows <= len(past) - 4:
        raise ValueError(
            f"{len(past)} rows are too few to test a horizon of {horizon} on the last {rows}"
        )
    if saved:
        report(f"If the model was tuned on the last {rows} rows, they flatter it.")
    else:
        report(f"Tuning on the first {len(past) - rows} rows, and forecasting the other {rows}.")
    chosen = saved or tuned(past.iloc[:-rows], tuning).model
    return testing.backtest(
        chosen.replace(fill_gaps=True), past, horizon, rows=rows, origins=60, time=time_of(past)
    )
