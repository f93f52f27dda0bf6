"""Sequences that each have one label."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Array, as_floats
from .door import as_table, as_tables, is_frame, require_time_in_the_middle
from .form import Form
from .table import Table


class Sequences(NamedTuple):
    arrays: list[Array]
    form: Form
    """Of each one."""
    steps: list[Any] | None = None
    """If they were the rows of one frame, the names of its columns."""


def as_sequences(data: Any, like: Form | None = None, steps: list[Any] | None = None) -> Sequences:
    """From a list, or from an array or a frame whose first axis counts them. They keep their order.

    Args:
        steps: If a frame has just these columns, they are put in this order.
    """
    if is_frame(data) and not _is_nested(data):
        table = as_table("sequences", data, time=False)
        names = table.form.columns or []
        is_same = steps and len(set(steps)) == len(names) and set(steps) == set(names)
        rows = (
            table.values[:, [names.index(name) for name in steps or ()]]
            if is_same
            else table.values
        )
        return Sequences(list(np.ascontiguousarray(rows)[:, :, None]), Form(), names)
    if hasattr(data, "tocsr"):
        raise TypeError("sequences is sparse, and must be dense; use its toarray()")
    items = np.asarray(data) if hasattr(data, "__array__") else data
    if isinstance(items, np.ndarray) and items.ndim == 3:
        require_time_in_the_middle("sequences", items.shape)
    if isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype != object:
        raise ValueError("sequences is 1-D. Reshape your data with [None] if it is one sequence")
    if isinstance(items, np.ndarray) and items.ndim == 2 and not items.shape[1]:
        raise ValueError(
            f"sequences has 0 feature(s) (shape={items.shape}) while a minimum of 1 is required."
        )
    if isinstance(items, np.ndarray) and items.ndim in (2, 3) and items.dtype.kind == "f":
        whole = as_floats("sequences", items)  # at once, since there may be very many
        return Sequences(list(np.atleast_3d(whole)), Form(is_flat=items.ndim == 2))
    tables = as_tables("sequences", list(items), like, keep="numbers")
    return Sequences([table.values for table in tables], tables[0].form if tables else Form())


def _is_nested(data: Any) -> bool:
    """A series of sequences."""
    return (
        len(getattr(data, "shape", ())) == 1 and len(data) > 0 and np.ndim(np.asarray(data)[0]) > 0
    )


def as_labels(labels: Any, sequences: Any) -> list[Any]:
    """One for each sequence. If both are pandas objects over dates, they match by date."""
    labels = _in_order_of(sequences, labels, "labels")
    if getattr(labels, "shape", ())[1:] == (1,):
        labels = np.asarray(labels)[:, 0]
    given = labels.tolist() if hasattr(labels, "tolist") else labels
    given = np.asarray(given).tolist() if hasattr(given, "__array__") else list(given)
    for place, label in enumerate(given):
        if label is None or str(label != label) != "False":  # NaN gives True, and pandas' NA itself
            raise ValueError(f"label {place} is missing")
    return list(given)


def as_targets(targets: Any, sequences: Any, like: Form | None = None) -> Table:
    """A number or a row for each sequence, matched as labels are, and so never sorted."""
    table = as_table("targets", _in_order_of(sequences, targets, "targets"), like, time=False)
    return dataclasses.replace(table, values=table.as_they_came(table.values), order=None)


def _in_order_of(sequences: Any, answers: Any, name: str) -> Any:
    if not (_has_dates(answers) and _has_dates(sequences)):
        return answers
    if not answers.index.sort_values().equals(sequences.index.sort_values()):
        raise ValueError(
            f"{name} and sequences have other dates; to match them by position, pass a list"
        )
    return answers.loc[sequences.index]


def _has_dates(data: Any) -> bool:
    index = getattr(data, "index", None)
    return hasattr(index, "dtype") and data.index.dtype.kind == "M" and bool(data.index.is_unique)
