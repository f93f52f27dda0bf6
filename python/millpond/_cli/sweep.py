from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .arguments import Scheduler, Seed, Settings, Threads, parse_settings
from .output import emit
from .terminal import progress_bar, report

Folder = Annotated[Path, Option("--output", "-o", help="The folder for the results.")]


def sweep(
    study: Annotated[Path, Argument(help="A TOML file that gives the settings and the grid.")],
    folder: Folder,
    threads: Threads = 0,
    scheduler: Scheduler = None,
) -> None:
    """Run trials over a grid of settings. If it is stopped, the same command carries on.

    \b
      trials = 20
      [settings]
      system = "lorenz"
      activation = "swish"
      [grid]
      units = [100, 300]
      beta = { from = 0.1, to = 1, count = 10 }
    """
    from .._base.executors import cluster
    from .._studies import sweep as studies

    with cluster(scheduler) as client, progress_bar("trials") as progress:
        result = studies.sweep(study, folder, threads=threads, executor=client, progress=progress)
    summary = result.summary
    counts = summary[["trials", "diverged", "singular", "failed"]].sum()
    if len(summary) <= 40:
        report(
            summary.drop(columns=counts.index).to_string(index=False, float_format="{:.4g}".format)
        )
    report(
        f"Of {counts['trials']} trials, {counts['diverged']} diverged, {counts['singular']} were "
        f"singular and {counts['failed']} failed. The tables and plot.png are in {folder}."
    )
    if "capped" in summary and summary["capped"].max() > 0:
        report(
            "Some forecasts held to their end, so horizons are understated; raise forecast_steps."
        )


def reproduce(
    name: Annotated[str, Argument(help="One of the experiments above.")],
    folder: Folder,
    trials: Annotated[
        int | None, Option(min=1, help="At each point; each experiment has a default.")
    ] = None,
    full: Annotated[
        bool, Option("--full", help="The paper's whole grid, not a coarser one.")
    ] = False,
    protocol: Annotated[
        str | None,
        Option(metavar="tutorial|literal", help="'literal' follows the paper's text as written."),
    ] = None,
    solver: Annotated[
        str | None, Option(metavar="normal|stable", help="Use only this solver.")
    ] = None,
    ridge: Annotated[float | None, Option(help="In place of the paper's 0.")] = None,
    training_steps: Annotated[int | None, Option(help="In place of the paper's 5,000.")] = None,
    settings: Settings = None,
    seed: Seed = 0,
    threads: Threads = 0,
    scheduler: Scheduler = None,
) -> None:
    """Run an experiment from the papers. If it is stopped, the same command carries on.

    \b
      activations        Table 1 and Figures 2, 3 and 7 of the activation study
      swish              its Figures 4 and 5
      shifted-tanh       its Figure 6
      curvature          its Figure 8
      entropy            its Figure 9
      activation-search  the searched shape against tanh: bias, squares, noise and few bits
      sorn-thresholds    Figures 1 and 2 of the SORN paper's supplement
      sorn-counting      the score against word length, and the longest word against size
      sorn-occluder      the occluder task
      sorn-ablations     each plasticity rule left out in turn
    """
    from .._base.executors import cluster
    from .._studies import reproduce as papers

    named = {"solver": solver, "ridge": ridge, "training_steps": training_steps}
    fixed = {key: value for key, value in named.items() if value is not None} | parse_settings(
        settings
    )
    with cluster(scheduler) as client, progress_bar("trials") as progress:
        result = papers.reproduce(
            name,
            folder,
            trials=trials,
            seed=seed,
            full=full,
            protocol=protocol,
            settings=fixed,
            threads=threads,
            executor=client,
            progress=progress,
        )
    emit(result.report)
    report(f"The tables and figures are in {folder}.")
