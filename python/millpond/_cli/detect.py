from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import Output, Seed, TableOptions, Threads, with_table_options
from .output import require_writable, write_table
from .series import SeriesFile, time_of
from .terminal import report


@with_table_options
def detect(
    file: SeriesFile,
    table: TableOptions,
    train: Annotated[
        str | None, Option(metavar="FILE", help="Learn what is usual from this, not from FILE.")
    ] = None,
    output: Output = None,
    plot: Annotated[Path | None, Option(help="Draw the series with its events shaded.")] = None,
    scores: Annotated[Path | None, Option(help="Write each row's score to this file.")] = None,
    false_alarms: Annotated[
        float | None,
        Option(help="The events to expect in each row of ordinary data; by default 0.0001."),
    ] = None,
    span: Annotated[
        int | None, Option(help="The longest stretch to judge as a whole; by default 384 rows.")
    ] = None,
    save: Annotated[Path | None, Option(help="Save the detector in this file.")] = None,
    model: Annotated[Path | None, Option(help="Use this saved detector; train nothing.")] = None,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Find the stretches of a series that are unlike the rest, and write them as CSV.

    \b
      millpond detect sensors.csv --train last_month.csv -o events.csv --plot events.png
    """
    from .._tasks.detector import Detector
    from .._tasks.loading import load_kind

    require_writable([output, plot, scores, save], [file, train, model], pictures=[plot])
    given = {"false_alarms": false_alarms, "span": span}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if table.id:
        raise ValueError("detect takes one series, and no --id; give each a column or a file")
    if model and (train or settings):
        raise ValueError(
            "--model is already trained, so it takes no --train, --false-alarms or --span"
        )
    detector = load_kind(model, Detector) if model else Detector(seed=seed, **settings)
    frame = table.read(file)
    if not model:
        usual = table.read(train) if train else frame
        detector.fit(usual, time=time_of(usual))
    events: Any = detector.detect(frame)
    expected = detector.settings["false_alarms"] * len(frame)
    report(
        f"Events in {len(frame)} rows: {len(events)}, with scores above {detector.threshold:.2f}. "
        f"Ordinary rows would give about {expected:.2g}."
    )
    if save:
        detector.save(save)
    if scores:
        write_table(detector.scores(frame).to_frame(), scores)
    if plot:
        from .. import plot as plots

        plots._style.save(plots.anomalies(detector, frame, title=Path(file).name), plot)
    events["channels"] = events["channels"].map(lambda names: "; ".join(map(str, names)))
    write_table(events, output)
