"""What the commands that learn from answers share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import (
    TableOptions,
    parse_settings,
)
from .terminal import progress_bar, report

Test = Annotated[
    str | None,
    Option(metavar="FILE", help="Predict this file, and score it if it has the answers."),
]
Save = Annotated[Path | None, Option(help="Save the model in this file.")]
Model = Annotated[Path | None, Option(help="Predict FILE with this saved model; train nothing.")]
Tune = Annotated[bool, Option("--tune", help="Search for good settings first.")]


def read_many(path: str, table: TableOptions, label: str | None = None) -> Any:
    from .._data.files.sequences import read_sequences

    found = read_sequences(path, label=label, **table.given())
    if gaps := sum(int(sequence.isna().to_numpy().sum()) for sequence in found.sequences):
        report(f"{gaps} values are missing.")
    lengths = [len(sequence) for sequence in found.sequences]
    report(
        f"Read {len(lengths)} sequences of up to {max(lengths)} steps, "
        f"with the channels {list(found.sequences[0].columns)}."
    )
    if found.sequences[0].columns.dtype.kind == "i":  # a .ts file's go by position
        return found._replace(sequences=[sequence.to_numpy() for sequence in found.sequences])
    return found


def described(task: Any, seed: int, pairs: list[str] | None) -> Any:
    from .._base.settings import plain

    settings = plain({"seed": seed} | parse_settings(pairs))
    return task._restored(task._unfitted().with_settings(settings), {})


def train(
    task: Any,
    inputs: list[Any],
    answers: dict[str, Any],
    tune: bool,
    seed: int,
    pairs: list[str] | None,
) -> Any:
    from .._experiments import tune as tuner

    if not tune:
        return described(task, seed, pairs).fit(inputs, *answers.values())
    settings: dict[str, Any] = {"seed": seed} | parse_settings(pairs)
    with progress_bar("tuning") as progress:
        best = tuner.tune(inputs, progress=progress, **answers | settings)
    report(str(best))
    return best.model
