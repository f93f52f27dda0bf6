from pathlib import Path
from typing import Annotated

from typer import Option

from .arguments import (
    Scheduler,
    Seed,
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
    split_future,
    tuned,
)
from .terminal import report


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
    from .._base.executors import cluster

    require_writable([save, output, plot], [file], pictures=[plot])
    frame = table.read(file)
    ids = table.ids_in(frame)
    past, _ = split_future(frame, drivers or [], 0, ids)
    options = {
        "horizon": horizon,
        "trials": trials,
        "seconds": seconds,
        "units": units,
        "batch": batch,
        "seed": seed,
        "threads": threads,
    }
    roles = {"drivers": drivers or [], "inferred": inferred or [], "fill_gaps": True, "id": ids}
    with cluster(scheduler) as client:
        best = tuned(past, options | roles | {"executor": client} | parse_settings(settings))
    report(str(best))
    best.model.save(save)
    if output:
        write_table(best.trials, output)
    if plot:
        from .. import plot as plots

        plots._style.save(plots.tuning(best), plot)
