from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import Output, Seed, Settings, TableOptions, with_table_options
from .output import require_writable, write_table
from .supervised import Model, Save, Test, Tune, described, read_many, train
from .terminal import report


@with_table_options
def regress(
    file: Annotated[
        str, Argument(help="A table of inputs and targets, or a .ts file; - for standard input.")
    ],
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

    A .ts file has one target for each sequence, and gets one prediction for each.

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
    if not targets and _is_for_sequences(file, model):
        if tune:
            raise ValueError("--tune is for tables; for a .ts file, change options with --set")
        return _regress_sequences(file, table, test, output, save, model, seed, settings)
    tables = read(file)
    if model:
        fitted = load_kind(model, Regressor)
        targets = fitted._form("targets").columns or [None]
    elif targets:
        names = list(next(iter(tables.values())).columns)
        targets = [names[place_of(name, names)] for name in targets]
        inputs = _inputs_of(tables, targets, file)
        wanted = [t[targets] for t in tables.values()]
        fitted = train(Regressor(), inputs, {"targets": wanted}, tune, seed, settings)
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
    return None


def _is_for_sequences(file: str, model: Path | None) -> bool:
    """Without a model, a table needs --target; so whatever lacks it should be a .ts file."""
    from .. import _core
    from .._data.files.archive import is_archive
    from .._data.files.source import read_bytes, unpacked

    if model:
        return bool(_core.ModelFile.read(model).kind == "sequence regressor")
    return not Path(file).is_file() or is_archive(unpacked(read_bytes(file), None))


def _regress_sequences(
    file: str,
    table: TableOptions,
    test: str | None,
    output: Path | None,
    save: Path | None,
    model: Path | None,
    seed: int,
    settings: list[str] | None,
) -> None:
    import pandas as pd

    from .._tasks.loading import load_kind
    from .._tasks.sequence_regressor import SequenceRegressor

    data = read_many(file, table)
    if model:
        fitted = load_kind(model, SequenceRegressor)
    elif data.labels and isinstance(data.labels[0], float):
        fitted = described(SequenceRegressor(), seed, settings).fit(data.sequences, data.labels)
    else:
        raise ValueError(
            f"{file} has no numeric targets; use classify, or name columns with --target"
        )
    data = read_many(test, table) if test else data
    predicted = pd.DataFrame(fitted.predict(data.sequences))
    if data.labels and isinstance(data.labels[0], float):
        seen = "" if test or model else ", which it was trained on"
        report(f"R² on {test or file}{seen}: {fitted.score(data.sequences, data.labels):.4f}")
    if save:
        fitted.save(save)
    if predicted.shape[1] == 1:
        predicted.columns = ["prediction"]
    write_table(predicted.set_axis(pd.Index(data.ids, name="id")), output)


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
