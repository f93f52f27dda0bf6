from pathlib import Path
from typing import Annotated

from typer import Option

from .arguments import Output, Seed, TableOptions, Threads, with_table_options
from .output import require_writable, write_table
from .series import SeriesFile, load_forecaster, time_of
from .terminal import report


@with_table_options
def smooth(
    file: SeriesFile,
    table: TableOptions,
    output: Output = None,
    model: Annotated[
        Path | None, Option(help="Use this saved model's filter, if it has one.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Write the series in a file with its noise taken out and its gaps filled, as CSV.

    It learns the series' dynamics, and judges each row from those before and after it.

    \b
      millpond smooth measured.csv -o clean.csv
    """
    from .._reservoirs.nvar import NVAR
    from .._tasks.forecaster import Forecaster

    require_writable([output], [file, model])
    if table.id:
        raise ValueError(
            "smooth takes one series, and no --id; give each series a column or a file"
        )
    saved = load_forecaster(model, table) if model else None
    frame = table.read(file)
    # Any model will do, since one with no filter learns one as it smooths.
    plain = Forecaster(NVAR(delays=1, order=1), 1, seed=seed, fill_gaps=True)
    result = (saved or plain.fit(frame.ffill().bfill(), time=time_of(frame))).smooth(frame)
    deviations = 1.483 * (frame - result).abs().median()  # which spikes do not swell
    noise = ", ".join(f"{size:.3g} in {name!r}" for name, size in deviations.items())
    report(f"Filled {frame.isna().sum().sum()} gaps. The noise taken out: {noise}.")
    write_table(result, output)
