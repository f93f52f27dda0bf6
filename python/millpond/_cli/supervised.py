import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import (
    Output,
    Seed,
    Settings,
    TableOptions,
    parse_settings,
    with_table_options,
)
from .output import require_writable, write_table
from .terminal import progress_bar, report

Test = Annotated[
    str | None,
    Option(metavar="FILE", help="Predict this file, and score it if it has the answers."),
]
Save = Annotated[Path | None, Option(help="Save the model in this file.")]
Model = Annotated[Path | None, Option(help="Predict FILE with this saved model; train nothing.")]
Tune = Annotated[bool, Option("--tune", help="Search for good settings first.")]


@with_table_options
def regress(
    file: Annotated[str, Argument(help="A table of inputs and targets; - for standard input.")],
    table: TableOptions,
    targets: Annotated[
        list[str] | None,
        Option(
            "--target", metavar="NAME", help="A column to predict from the others. May be repeated."
        ),
    ] = None,
    test: Test = None,
    output: Output = None,
    save: Save = None,
    model: Model = None,
    tune: Tune = False,
    settings: Settings = None,
    seed: Seed = 0,
) -> None:
    """Learn to map input columns to target columns, row for row, and write predictions as CSV.

    \b
      millpond regress train.csv --target y --test test.csv -o predictions.csv
    """
    import pandas as pd

    from .._data.files.columns import place_of
    from .._data.files.sequences import read_sequences
    from .._tasks.loading import load_kind
    from .._tasks.regressor import Regressor

    def read(path: str) -> dict[str, Any]:
        if table.id is None:
            return {"": table.read(path)}
        found = read_sequences(path, **table.given())
        return dict(zip(found.ids, found.sequences, strict=True))

    require_writable([output, save], [file, test, model])
    tables = read(file)
    if model:
        fitted = load_kind(model, Regressor)
        targets = fitted._form("targets").columns or [None]
    elif targets:
        names = list(next(iter(tables.values())).columns)
        targets = [names[place_of(name, names)] for name in targets]
        inputs = _inputs_of(tables, targets, file)
        wanted = [t[targets] for t in tables.values()]
        fitted = _train(Regressor(), inputs, {"targets": wanted}, tune, seed, settings)
    else:
        raise ValueError("name the columns to predict with --target, or give --model")

    tables = read(test) if test else tables
    inputs = _inputs_of(tables, targets, test or file)
    predicted = fitted.predict(inputs)
    if all(name in t for name in targets for t in tables.values()):
        seen = "" if test or model else ", which it was trained on"
        score = fitted.score(inputs, [t[targets] for t in tables.values()])
        report(f"R² on {test or file}{seen}: {score:.4f}")
    if save:
        fitted.save(save)
    joined = (
        pd.concat(predicted, keys=list(tables), names=[",".join(table.id)]).droplevel(1)
        if table.id
        else predicted[0]
    )
    write_table(pd.DataFrame(joined), output)


@with_table_options
def classify(
    file: Annotated[
        str,
        Argument(help="A UEA .ts file, or a table with a row for each step; - for standard input."),
    ],
    table: TableOptions,
    label: Annotated[str | None, Option(metavar="NAME", help="The column of labels.")] = None,
    test: Test = None,
    output: Output = None,
    save: Save = None,
    model: Model = None,
    tune: Tune = False,
    settings: Settings = None,
    seed: Seed = 0,
) -> None:
    """Learn to label sequences, and write each one's label and probability as CSV.

    \b
      millpond classify vowels_TRAIN.ts --test vowels_TEST.ts -o labels.csv
    """
    import numpy as np
    import pandas as pd

    from .._data.files.sequences import read_sequences
    from .._tasks.classifier import Classifier
    from .._tasks.loading import load_kind

    def read(path: str) -> Any:
        found = read_sequences(path, label=label, **table.given())
        if found.labels and isinstance(found.labels[0], float):
            raise ValueError(f"{path} has a numeric target for each sequence, and no classes")
        if gaps := sum(int(np.isnan(sequence.to_numpy()).sum()) for sequence in found.sequences):
            report(f"{gaps} values are missing.")
        lengths = [len(sequence) for sequence in found.sequences]
        report(
            f"Read {len(lengths)} sequences of up to {max(lengths)} steps, "
            f"with the channels {list(found.sequences[0].columns)}."
        )
        return found

    require_writable([output, save], [file, test, model])
    data = read(file)
    if model:
        fitted = load_kind(model, Classifier)
    elif data.labels:
        settings = ["fill_gaps=true", *(settings or [])]
        fitted = _train(Classifier(), data.sequences, {"labels": data.labels}, tune, seed, settings)
    else:
        raise ValueError(f"{file} has no column named label or class; name it with --label")

    data = read(test) if test else data
    chances = fitted.predict_proba(data.sequences)
    labels = [str(name) for name in fitted.classes_[chances.argmax(axis=1)]]
    if data.labels:
        answers = list(map(_meaning, data.labels))
        if unknown := sorted(set(answers) - {_meaning(str(name)) for name in fitted.classes_}):
            report(f"The model has no class for the labels {unknown[:5]}.")
        right = sum(_meaning(ours) == theirs for ours, theirs in zip(labels, answers, strict=True))
        seen = "" if test or model else ", which it was trained on"
        report(
            f"Accuracy on {test or file}{seen}: "
            f"{right / len(labels):.1%} ({right} of {len(labels)})"
        )
    if save:
        fitted.save(save)
    write_table(
        pd.DataFrame({"id": data.ids, "label": labels, "probability": chances.max(axis=1)}), output
    )


def _meaning(label: str) -> str:
    """Programs save one label as 1 or 1.0, and another as True or TRUE."""
    return (
        label.lower()
        if label.lower() in ("true", "false")
        else re.sub(r"^(-?\d+)\.0*$", r"\1", label)
    )


def _inputs_of(tables: dict[str, Any], targets: list[Any], path: str) -> list[Any]:
    inputs = [table.drop(columns=targets, errors="ignore") for table in tables.values()]
    for rows in inputs:
        for row, column in zip(*rows.isna().to_numpy().nonzero(), strict=True):
            where = f"at {rows.index[row]}" if rows.index.name else f"in row {row + 1} of its data"
            raise ValueError(
                f"{path} has no value of {rows.columns[column]!r} {where}; inputs may have no gaps"
                + ", so if that step is only absent, give --uneven rows" * bool(rows.index.name)
            )
    return inputs


def _train(
    task: Any,
    inputs: list[Any],
    answers: dict[str, Any],
    tune: bool,
    seed: int,
    pairs: list[str] | None,
) -> Any:
    from .._base.settings import plain
    from .._experiments import tune as tuner

    settings: dict[str, Any] = {"seed": seed} | parse_settings(pairs)
    if not tune:
        described = task._restored(task._unfitted().with_settings(plain(settings)), {})
        return described.fit(inputs, *answers.values())
    with progress_bar("tuning") as progress:
        best = tuner.tune(inputs, progress=progress, **answers | settings)
    report(str(best))
    return best.model
