import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import Output, Seed, Settings, TableOptions, with_table_options
from .output import require_writable, write_table
from .supervised import Model, Save, Test, Tune, described, read_many, train
from .terminal import report

_MOST_CLASSES_PRINTED = 20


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
    plot: Annotated[Path | None, Option(help="Draw the confusion matrix.")] = None,
    balanced: Annotated[
        bool, Option("--balanced", help="Make all classes count alike, however rare.")
    ] = False,
    tune: Tune = False,
    settings: Settings = None,
    seed: Seed = 0,
) -> None:
    """Learn to label sequences, and write each one's label and probability as CSV.

    \b
      millpond classify vowels_TRAIN.ts --test vowels_TEST.ts -o labels.csv
    """
    import pandas as pd

    from .._tasks.classifier import Classifier
    from .._tasks.loading import load_kind

    def read(path: str) -> Any:
        found = read_many(path, table, label)
        if found.labels and isinstance(found.labels[0], float):
            raise ValueError(
                f"{path} has a numeric target for each sequence, and no classes; use regress"
            )
        return found

    require_writable([output, save, plot], [file, test, model], pictures=[plot])
    if balanced and (tune or model):
        raise ValueError("--balanced applies only to plain training, with no --tune or --model")
    data = read(file)
    if model:
        fitted = load_kind(model, Classifier)
    elif data.labels:
        settings = ["fill_gaps=true", *(settings or [])]
        if balanced:
            fitted = described(Classifier(), seed, settings).set_params(class_weight="balanced")
            fitted.fit(data.sequences, data.labels)
        else:
            answers = {"labels": data.labels}
            fitted = train(Classifier(), data.sequences, answers, tune, seed, settings)
    else:
        raise ValueError(f"{file} has no column named label or class; name it with --label")

    data = read(test) if test else data
    chances = fitted.predict_proba(data.sequences)
    labels = [str(name) for name in fitted.classes_[chances.argmax(axis=1)]]
    if data.labels:
        seen = "" if test or model else ", which it was trained on"
        _judge(data.labels, labels, fitted.classes_, f"{test or file}{seen}", plot)
    elif plot:
        raise ValueError(f"--plot needs the true labels, and {test or file} has none")
    if save:
        fitted.save(save)
    write_table(
        pd.DataFrame({"id": data.ids, "label": labels, "probability": chances.max(axis=1)}), output
    )


def _judge(given: list[str], labels: list[str], classes: Any, of: str, plot: Path | None) -> None:
    from .._tasks.classifier import confusion_of

    names = {_meaning(str(name)): str(name) for name in classes}
    truth = [names.get(_meaning(label), label) for label in given]
    counts = confusion_of(truth, labels, [str(name) for name in classes])
    if unknown := list(counts.index[len(classes) :]):
        report(f"The model has no class for the labels {unknown[:5]}.")
    right = counts.to_numpy().trace()
    accuracy = f"Accuracy on {of}: {right / len(labels):.1%} ({right} of {len(labels)})"
    report(accuracy)
    if len(counts) <= _MOST_CLASSES_PRINTED:
        report(counts.to_string())
    else:
        report(f"Its confusion matrix has {len(counts)} rows; draw it with --plot.")
    if plot:
        from .. import plot as plots

        plots._style.save(plots.confusion(counts, title=accuracy), plot)


def _meaning(label: str) -> str:
    """Programs save one label as 1 or 1.0, and another as True or TRUE."""
    return (
        label.lower()
        if label.lower() in ("true", "false")
        else re.sub(r"^(-?\d+)\.0*$", r"\1", label)
    )
