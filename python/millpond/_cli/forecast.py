from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import (
    Output,
    Seed,
    Settings,
    TableOptions,
    parse_settings,
    require_writable,
    with_table_options,
    write_table,
)
from .terminal import report


@with_table_options
def forecast(
    file: Annotated[
        str, Argument(help="A CSV, TSV, whitespace, .npy or .xlsx file; - for standard input.")
    ],
    table: TableOptions,
    horizon: Annotated[int, Option(min=1, help="How many steps to forecast.")] = 100,
    output: Output = None,
    plot: Annotated[
        Path | None, Option(help="Draw the forecast in this .png, .svg or .pdf file.")
    ] = None,
    save: Annotated[Path | None, Option(help="Save the model in this file.")] = None,
    model: Annotated[
        Path | None, Option(help="Continue FILE with this saved model; train nothing.")
    ] = None,
    seed: Seed = 0,
    settings: Settings = None,
) -> None:
    """Forecast the series in a file, and write the forecast as CSV.

    \b
      millpond forecast sales.csv --horizon 12 -o next_year.csv --plot next_year.png
    """
    from .._loading import load

    require_writable([output, plot, save], [file, model])
    if plot:
        from ..plot._style import picture_format

        picture_format(plot)
    frame = table.read(file)
    fitted = load(model) if model else _fit(frame, seed, parse_settings(settings))
    predicted = fitted.forecast(horizon, frame if model else None)
    if plot:
        from .. import plot as plots

        plots._style.save(plots.forecast(frame, predicted, title=Path(file).name), plot)
    if save:
        fitted.save(save)
    write_table(predicted, output)


def _fit(frame: Any, seed: int, settings: dict[str, Any]) -> Any:
    from .._esn import ESN
    from .._forecaster import Forecaster

    of_reservoir = {name: settings.pop(name) for name in ESN().get_params() if name in settings}
    fitted = Forecaster(
        ESN(**{"seed": seed} | of_reservoir), seed=seed, fill_gaps=True, **settings
    ).fit(frame)
    report(f"Fitted {fitted.reservoir!r} with ridge {fitted.readout.ridge:g}.")
    return fitted
